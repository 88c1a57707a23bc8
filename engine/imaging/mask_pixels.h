#pragma once

#include "engine/geometry/mask.h"

#include <opencv2/core/mat.hpp>

// Between masks and pictures of them.

namespace headroom {

/// The part of an image that a mask reaches, with 255 where it covers a pixel and 0 elsewhere.
struct MaskPatch {
    cv::Mat pixels; ///< Empty if the mask lies outside the image.
    cv::Point origin;

    /// For a mask that is a bitmap.
    static MaskPatch of(const Mask& mask, Size image);

    RunLengths onImage(Size image) const;
    /// The outlines, which run clockwise, and the holes, which run the other way. They follow the
    /// edges of the pixels, and so enclose exactly those.
    std::vector<Polygon> rings() const;
};

/// The pixels of an 8-bit picture that are not 0.
RunLengths runLengthsOf(const cv::Mat& pixels);

/// A bitmap mask as one of the image's size, as COCO holds it.
RunLengths runLengthsOn(Size image, const Mask& mask);

/// The pixels that are set in any. All have one size.
RunLengths unionOf(const std::vector<RunLengths>& bitmaps);

} // namespace headroom
