#pragma once

#include "engine/core/monitor.h"
#include "engine/jobs/events.h"
#include "engine/planning/advice.h"
#include "engine/project/run_folder.h"

namespace headroom {

/// Has workers train a run until it ends. One that dies, hangs or breaks its device is replaced by
/// one that resumes from the last checkpoint, a bounded number of times.
///
/// The caller holds the run's supervisor lock. Bad input that keeps the run from starting is
/// thrown; any other failure is a result.
EndEvent superviseRun(const RunFolder& run, const FitAssessment& assessment, const Monitor& monitor,
                      const EventSink& sink);

/// The settings to plan the rest of a run with: adjusted, then overridden, on the device and
/// threads that it has had if they are still there, and with its own checkpoint as the weights.
Settings resumeSettingsOf(const RunFolder& run, const Overrides& overrides = {});

} // namespace headroom
