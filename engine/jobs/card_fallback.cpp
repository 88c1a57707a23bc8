#include "engine/jobs/card_fallback.h"

#include <format>

namespace headroom {

std::optional<PredictJob> predictWithCpuFallback(const PredictJob& job, const PredictRunner& run,
                                                 const EventSink& sink,
                                                 const std::function<bool()>& stopRequested,
                                                 const std::function<bool()>& trainingWantsCard)
{
    std::ptrdiff_t done = 0;
    bool isInSink = false;
    const auto relay = [&](const Event& event) {
        isInSink = true;
        sink(event);
        isInSink = false;
        done += std::holds_alternative<DetectionsEvent>(event) ? 1 : 0;
    };
    std::string cause = "a training run needs " + job.resources.device->name();
    try {
        run(job, relay, [&] { return stopRequested() || trainingWantsCard(); });
    } catch (const Error& error) {
        if (isInSink || error.kind() == Error::Kind::BadInput)
            throw;
        cause = error.cause();
    }
    if (done == std::ssize(job.images) || stopRequested())
        return std::nullopt;

    sink(NoticeEvent{std::format("Prediction continues on the CPU, as {}.", cause)});
    PredictJob rest = job;
    rest.resources.device = DeviceId::cpu();
    rest.images.erase(rest.images.begin(), rest.images.begin() + done);
    return rest;
}

} // namespace headroom
