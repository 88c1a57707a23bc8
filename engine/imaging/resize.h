#pragma once

#include "engine/geometry/box.h"

#include <opencv2/core/mat.hpp>

namespace headroom {

/// The grey that fills the part of a network's input where there is no image.
inline constexpr int paddingGrey = 114;

/// Averages over areas when shrinking and interpolates bilinearly when enlarging.
cv::Mat resized(const cv::Mat& image, Size size);

/// The same for 8-bit RGB in whole numbers, so that every machine and every exported model gets the
/// very same pixels. docs/export.md specifies it.
cv::Mat resizedExactly(const cv::Mat& rgb, Size size);

/// `image` in the top left corner of a grey canvas.
cv::Mat padded(const cv::Mat& image, Size canvas);

} // namespace headroom
