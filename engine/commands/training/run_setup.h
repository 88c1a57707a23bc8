#pragma once

#include "engine/core/monitor.h"
#include "engine/project/run_folder.h"

// What a new run settles from the labels before it starts.
namespace headroom {

/// Each `remarks` gets sentences for the user, on what was settled and why.
using Remarks = std::vector<std::string>;

/// What `auto` comes to for the epochs, the validations and flipping.
Overrides resolveSettings(const Dataset& dataset, const Settings& settings, Remarks& remarks,
                          const Monitor& monitor);

/// If the run starts from an earlier one: follows its classes, and marks the images that it has
/// learnt.
void inheritFromWeights(RunOrigin& origin, Dataset& dataset);

/// Marks the val and test images that are copies of train images as learnt too, unless they are
/// most of their split, and says how many the scores leave out in all.
void keepLeaksOutOfScores(Dataset& dataset, Remarks& remarks);

/// Says if the val split cannot do its job.
void remarkOnValSplit(const Dataset& dataset, const Settings& settings, Remarks& remarks);

} // namespace headroom
