#pragma once

#include "engine/core/path.h"
#include "engine/dataset/geometry.h"

#include <opencv2/core/mat.hpp>

namespace headroom {

/// Goes by the extension alone; the decoder goes by the content alone.
bool hasImageExtension(const Path& file);

/// Decodes to upright 8-bit RGB. The window, the trainer and the predictor all see images
/// through this one function.
cv::Mat readImage(const Path& file);

/// Encodes 8-bit RGB in the format that the extension names.
void writeImage(const Path& file, const cv::Mat& rgb);

inline Size sizeOf(const cv::Mat& image)
{
    return {image.cols, image.rows};
}

} // namespace headroom
