#pragma once

#include "engine/core/monitor.h"
#include "engine/planning/advice.h"

namespace headroom {

/// Tells whether and how a run would fit, without training anything. It downloads weights only
/// to choose a model that is left to `auto`.
///
/// With `forCard`, it estimates from the CPU for a card with that much free, and knows no times.
/// The first call measures the model, and those that it might suggest; later ones start no worker.
FitAssessment planRun(const Path& project, Settings settings, std::optional<Bytes> forCard,
                      const Monitor& monitor);

/// For a job that holds `held` bytes already, and could use those too.
FitAssessment assessJob(const Dataset& dataset, const Settings& settings, const Monitor& monitor,
                        Bytes held = 0);

/// Throws `OutOfMemory`, with the whole explanation, unless the job fits.
void requireFit(const FitAssessment& assessment);

/// Throws unless the train split has boxes.
void requireLabels(const Dataset& dataset, const Settings& settings, const Path& project);

} // namespace headroom
