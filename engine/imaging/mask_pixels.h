#pragma once

#include "engine/geometry/mask.h"

#include <opencv2/core/mat.hpp>

// Between masks and pictures of them.

namespace headroom {

/// The part of an image that a mask reaches, with 255 where it covers a pixel and 0 elsewhere.
struct MaskPatch {
    cv::Mat pixels; ///< Empty if the mask lies outside the image.
    cv::Point origin;

    static MaskPatch of(const Mask& mask, Size image);

    RunLengths onImage(Size image) const;
    /// The outlines, which run clockwise, and the holes, which run the other way. They follow the
    /// edges of the pixels, and so enclose exactly those.
    std::vector<Polygon> rings() const;
};

/// The pixels of an 8-bit picture that are not 0.
RunLengths runLengthsOf(const cv::Mat& pixels);

} // namespace headroom
