#pragma once

#include "engine/core/monitor.h"
#include "engine/jobs/events.h"
#include "engine/options/option.h"

namespace headroom {

/// Freezes the project's labels into a new run and trains it, blocking until it has ended.
///
/// Whatever keeps the run from starting is thrown, such as that it does not fit, and leaves no run
/// behind. Once it has started, a failure is a result like the others. The monitor's stop request
/// stops it with a checkpoint.
EndEvent trainRun(const Path& project, const Path& run, Settings settings, const Monitor& monitor,
                  const EventSink& sink);

/// Continues a run from its last checkpoint. `overrides` may only be settings that keep the result.
/// They stay in force for later resumes.
EndEvent resumeRun(const Path& run, const Overrides& overrides, const Monitor& monitor,
                   const EventSink& sink);

/// Changes adjustable settings of a live run from its next step on, and describes the change.
/// Throws, and changes nothing, if the run would no longer fit.
std::string adjustRun(const Path& run, const Overrides& changes, const Monitor& monitor);

struct StopResult {
    std::int64_t savedStep = 0; ///< What a resume goes on after.
    std::string loss;           ///< A sentence on what went unsaved, if anything did.
};

/// Stops a run that another program is training, and waits until it has saved or given that up.
StopResult stopRun(const Path& run, const Monitor& monitor);

/// Has a live run save and wait after its step, keeping its memory, or go on again.
void pauseRun(const Path& run, bool paused);
bool isPauseRequested(const Path& run);

} // namespace headroom
