#pragma once

#include "engine/core/path.h"
#include "engine/metrics/coco_evaluator.h"

namespace headroom {

/// Scores a COCO results file, `[{image_id, category_id, bbox, score}]`, against a COCO label
/// file. No image is opened and no box is repaired, so the figures are those of pycocotools,
/// except where an image is dense (see `DetectionLimit`) or a box is marked difficult.
Scores scoreCocoResults(const Path& truthFile, const Path& resultsFile,
                        std::optional<std::size_t> maxDetections = {});

} // namespace headroom
