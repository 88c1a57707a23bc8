#pragma once

#include "engine/jobs/events.h"
#include "engine/jobs/job.h"

namespace headroom {

/// Carries out a job in a worker on its device.
using PredictRunner =
    std::function<void(const PredictJob&, const EventSink&, const std::function<bool()>& stop)>;

/// Predicts on the job's card until a training wants it, or it fails or has too little memory. Then
/// sends a notice, and returns a job for the images that are left, on the CPU. That takes a new
/// worker, because a process gives a card's context back only by ending.
///
/// Returns nothing once the job is done or stopped. Bad input, and whatever `sink` throws, are
/// thrown.
std::optional<PredictJob> predictWithCpuFallback(const PredictJob& job, const PredictRunner& run,
                                                 const EventSink& sink,
                                                 const std::function<bool()>& stopRequested,
                                                 const std::function<bool()>& trainingWantsCard);

} // namespace headroom
