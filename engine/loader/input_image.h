#pragma once

#include "engine/catalogue/input_view.h"
#include "engine/imaging/image_file.h"
#include "engine/imaging/resize.h"

namespace headroom {

/// An image that is ready for prediction: resized, or whole if it is to be cut into tiles.
struct Frame {
    cv::Mat rgb; ///< 8-bit. It may be shared, and must not be written to.
    Size source; ///< What `rgb` was resized from, in whose pixels boxes are given.

    static Frame whole(const cv::Mat& rgb) { return {rgb, sizeOf(rgb)}; }

    static Frame of(const cv::Mat& rgb, View view)
    {
        return view.tile > 0 ? whole(rgb)
                             : Frame{resizedExactly(rgb, view.inputFor(sizeOf(rgb))), sizeOf(rgb)};
    }
};

} // namespace headroom
