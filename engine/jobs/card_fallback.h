#pragma once

#include "engine/jobs/events.h"
#include "engine/jobs/job.h"

namespace headroom {

/// Predicts on the job's card until a training wants it, or it fails or has too little memory. Then
/// sends a notice, and returns a job for the images that are left, on the CPU. That takes a new
/// worker, because a process gives a card's context back only by ending.
///
/// Returns nothing once the job is done or stopped. Bad input, and whatever `sink` throws, are
/// thrown. `run` takes the job, a sink and a function that says when to stop.
template <typename ImageJob>
std::optional<ImageJob> predictWithCpuFallback(const ImageJob& job, const auto& run,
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
    std::string cause;
    try {
        run(job, relay, [&] {
            if (trainingWantsCard())
                cause = "a training run needs " + job.resources.device.value().name();
            return stopRequested() || !cause.empty();
        });
    } catch (const Error& error) {
        if (isInSink || error.kind() == Error::Kind::BadInput)
            throw;
        cause = error.cause();
    }
    if (cause.empty() || (done > 0 && done == std::ssize(job.images)) || stopRequested())
        return std::nullopt;

    sink(NoticeEvent{"Prediction continues on the CPU, as " + cause + '.'});
    ImageJob rest = job;
    rest.resources.device = DeviceId::cpu();
    rest.skip(done);
    return rest;
}

} // namespace headroom
