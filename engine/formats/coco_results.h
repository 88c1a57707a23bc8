#pragma once

#include "engine/core/path.h"
#include "engine/metrics/coco_scorer.h"

namespace headroom {

/// Scores a COCO results file, `[{image_id, category_id, bbox, score}]`, against a COCO label
/// file. No image is opened and no box is repaired, so the figures are those of pycocotools.
Scores scoreCocoResults(const Path& truthFile, const Path& resultsFile);

} // namespace headroom
