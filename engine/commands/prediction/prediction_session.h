#pragma once

#include "engine/core/monitor.h"
#include "engine/jobs/events.h"
#include "engine/jobs/job.h"

#include <functional>

// What the commands that predict have in common.
namespace headroom {

/// Whether `run` is the name of `readyMadeModel()` rather than that of a file or folder.
bool isReadyMade(const Path& run);

/// A job with no images yet, for a run's folder, a checkpoint or the ready-made model. That is
/// downloaded if need be, and reads deep images by `levels`.
PredictJob predictJobFor(const Path& run, ScoreCutoff cutoff, const Monitor& monitor,
                         const std::optional<Levels>& levels = {});

/// Calls `receive` with each image's index and result, in order.
///
/// The device `auto` is a card that no training uses, if there is one. The CPU takes over from it
/// if a training starts there, or if the card fails or has too little memory. A device that is
/// named is kept, and its failure is thrown.
void detectIn(const PredictJob& job, const Monitor& monitor,
              const std::function<void(std::size_t, const DetectionsEvent&)>& receive);

} // namespace headroom
