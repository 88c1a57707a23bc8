#pragma once

#include "engine/core/monitor.h"
#include "engine/formats/image_finder.h"
#include "engine/formats/label_format.h"

namespace headroom {

/// Turns what label files state into a sound dataset: finds and measures the images, settles
/// their splits, and repairs or drops faulty boxes. Each repair is added to `labels.problems`.
Dataset assembleDataset(StatedLabels& labels, const Source& source, const ImageFinder& finder,
                        const Monitor& monitor);

} // namespace headroom
