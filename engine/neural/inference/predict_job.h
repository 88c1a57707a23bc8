#pragma once

#include "engine/jobs/events.h"
#include "engine/jobs/job.h"
#include "engine/neural/device/hardware.h"
#include "engine/neural/inference/model_cache.h"

namespace headroom {

/// Predicts on the first of the devices, within the job's budget and what is free. When memory runs
/// out, it reports a recovery and goes on with fewer images at once; if one alone is too much, it
/// throws `OutOfMemory`.
void runPredictJob(const PredictJob& job, const Hardware& hardware, ModelCache& models,
                   const EventSink& sink, const std::function<bool()>& stopRequested);

} // namespace headroom
