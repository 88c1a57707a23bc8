#pragma once

#include "engine/dataset/geometry.h"

#include <opencv2/core/mat.hpp>

namespace headroom {

/// The grey that fills the part of a network's input where there is no image.
inline constexpr int paddingGrey = 114;

/// `size` times `factor`, each side rounded to the nearest pixel and at least one.
Size scaled(Size size, double factor);

/// The same shape with the given longest side.
Size fitted(Size size, int longestSide);

/// Each side rounded up to a multiple of `alignment`.
Size aligned(Size size, int alignment);

/// Averages over areas when shrinking and interpolates bilinearly when enlarging.
cv::Mat resized(const cv::Mat& image, Size size);

/// `image` in the top left corner of a grey canvas.
cv::Mat padded(const cv::Mat& image, Size canvas);

} // namespace headroom
