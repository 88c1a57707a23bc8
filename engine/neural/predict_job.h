#pragma once

#include "engine/jobs/events.h"
#include "engine/jobs/job.h"

namespace headroom {

void runPredictJob(const PredictJob& job, const EventSink& sink,
                   const std::function<bool()>& stopRequested);

} // namespace headroom
