#pragma once

#include "engine/dataset/skeleton.h"
#include "engine/postprocessing/detection.h"

#include <opencv2/core/mat.hpp>

#include <span>
#include <string>

namespace headroom {

/// Draws each box with its class, its score and any track id. OpenCV's font has only ASCII, so a
/// class with other letters in its name is shown by its number, counted from 1.
void drawDetections(cv::Mat& rgb, std::span<const Detection> detections,
                    std::span<const std::string> classNames,
                    std::span<const Skeleton> skeletons = {},
                    std::span<const std::int64_t> trackIds = {});

} // namespace headroom
