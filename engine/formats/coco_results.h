#pragma once

#include "engine/core/path.h"
#include "engine/metrics/scores.h"
#include "engine/tasks/task_kind.h"

namespace headroom {

/// Scores a COCO results file, `[{image_id, category_id, score}]` with each object's `bbox`,
/// `segmentation`, `keypoints` or `corners`, against a COCO label file. No image is opened and no
/// shape is repaired, so the figures are those of pycocotools, except where an image is dense (see
/// `DetectionLimit`) or an object is marked difficult.
Scores scoreCocoResults(const Path& truthFile, const Path& resultsFile,
                        std::optional<std::size_t> maxDetections = {},
                        TaskKind task = TaskKind::Boxes);

} // namespace headroom
