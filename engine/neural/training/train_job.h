#pragma once

#include "engine/jobs/control.h"
#include "engine/jobs/events.h"
#include "engine/jobs/job.h"
#include "engine/neural/device/hardware.h"

namespace headroom {

/// Opens a run, restores or starts it, and trains. Every event also goes into the run's log,
/// the last being an `EndEvent`. A failure is thrown, and is left to the supervisor to log.
void runTrainJob(const TrainJob& job, const Hardware& hardware, const EventSink& sink,
                 const ControlSource& control);

} // namespace headroom
