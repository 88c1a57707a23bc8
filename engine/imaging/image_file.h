#pragma once

#include "engine/core/path.h"
#include "engine/dataset/levels.h"
#include "engine/geometry/box.h"

#include <opencv2/core/mat.hpp>

#include <optional>

namespace headroom {

/// Goes by the extension alone; the decoder goes by the content alone.
bool hasImageExtension(const Path& file);

/// Decodes to upright 8-bit RGB. The window, the trainer and the predictor all see images
/// through this one function. See `toRgb` for `levels`.
cv::Mat readImage(const Path& file, const std::optional<Levels>& levels = {});

struct ShrunkImage {
    cv::Mat rgb;
    Size whole; ///< The upright image's own size, all of which `rgb` spans.
};

/// `readImage` with its sides divided by a power of two. A JPEG is shrunk as it is decoded, which
/// is quicker but gives slightly other pixels, so this is for training only.
ShrunkImage readShrunk(const Path& file, int divisor, const std::optional<Levels>& levels = {});

/// A quick look at an image file, which fails exactly where `readImage` would.
struct ImagePreview {
    cv::Mat rgb; ///< Upright, and perhaps reduced.
    Size size;
    int orientation = 1;
    std::optional<ValueRange> range;
    bool isCutShort = false;
};

std::string readImageBytes(const Path& file);
ImagePreview decodePreview(std::string bytes, const Path& file);

/// Encodes 8-bit RGB in the format that the extension names.
void writeImage(const Path& file, const cv::Mat& rgb);

inline Size sizeOf(const cv::Mat& image)
{
    return {image.cols, image.rows};
}

} // namespace headroom
