#pragma once

#include "engine/core/monitor.h"
#include "engine/project/run_folder.h"

// Choosing among a run's checkpoints, of which one may be damaged. These read them whole.
namespace headroom {

/// The best checkpoint of a run's folder, or its last if there is no sound best. A file stands for
/// itself. Throws if that leaves nothing sound.
Path checkpointOf(const Path& run, const Monitor& monitor);

/// Before a resume: puts the best checkpoint in the place of a damaged last one, and removes a
/// damaged best one. The caller holds the run's supervisor lock.
void mendCheckpoints(const RunFolder& run, const Monitor& monitor);

/// Leaves only the checkpoint that the run predicts with, as its best. The caller holds that lock.
void keepOneCheckpoint(const RunFolder& run, const Monitor& monitor);

} // namespace headroom
