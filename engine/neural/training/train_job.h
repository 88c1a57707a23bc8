#pragma once

#include "engine/jobs/events.h"
#include "engine/jobs/job.h"

namespace headroom {

/// Opens a run, restores or starts it, and trains. Every event also goes into the run's log,
/// the last being an `EndEvent`. A failure is thrown after that.
void runTrainJob(const TrainJob& job, const EventSink& sink,
                 const std::function<bool()>& stopRequested);

} // namespace headroom
