#pragma once

#include "engine/dataset/levels.h"

#include <opencv2/core/mat.hpp>

#include <optional>

// `samples` are as OpenCV decodes a file unchanged: grey or BGR, perhaps with alpha, of any depth.

namespace headroom {

/// Empty for 8 bits.
std::optional<ValueRange> valueRangeOf(const cv::Mat& samples);

/// 8-bit RGB, with white behind what is transparent. Deeper samples go through `levels`, or
/// through their own if those are not given or do not suit them.
cv::Mat toRgb(const cv::Mat& samples, const std::optional<Levels>& levels);

} // namespace headroom
