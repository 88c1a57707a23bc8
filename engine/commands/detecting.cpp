#include "engine/commands/detecting.h"

#include "engine/commands/weights.h"
#include "engine/jobs/supervisor.h"

namespace headroom {

bool isReadyMade(const Path& run)
{
    return run == readyMadeModel().name && !fs::exists(run);
}

PredictJob predictJobFor(const Path& run, double threshold, const Monitor& monitor,
                         const std::optional<Levels>& levels)
{
    if (!isReadyMade(run))
        return {.checkpoint = checkpointOf(run, monitor), .threshold = threshold};
    const Path place = Hub::fromEnvironment().pathOf(readyMadeModel().pretrained->file);
    return {.checkpoint = downloadWeights(readyMadeModel(), monitor,
                                          "save it as " + toUtf8(place) + ", or train a run first"),
            .threshold = threshold,
            .readyMade = true,
            .levels = levels};
}

void detectIn(const PredictJob& job, const Monitor& monitor,
              const std::function<void(std::size_t, const DetectionsEvent&)>& receive)
{
    std::size_t done = 0;
    const auto advance = [&] {
        monitor.advance({"Detecting", static_cast<std::int64_t>(done), std::ssize(job.images)});
    };
    const auto relay = [&](const Event& event) {
        if (const auto* result = std::get_if<DetectionsEvent>(&event))
            receive(done++, *result);
        advance();
    };
    advance();
    runInWorker(job, relay, monitor.stopRequested);
    if (done < job.images.size())
        throw Error(Error::Kind::Cancelled, "cancelled");
}

} // namespace headroom
