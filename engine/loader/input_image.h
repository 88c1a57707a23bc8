#pragma once

#include "engine/catalogue/input_view.h"
#include "engine/imaging/image_file.h"
#include "engine/imaging/resize.h"

namespace headroom {

/// An image that is ready for prediction: resized, or whole if it is to be cut into tiles.
struct InputImage {
    cv::Mat rgb; ///< 8-bit. It may be shared, and must not be written to.
    Size source; ///< What `rgb` was resized from, in whose pixels boxes are given.

    static InputImage whole(const cv::Mat& rgb) { return {rgb, sizeOf(rgb)}; }

    static InputImage of(const cv::Mat& rgb, InputView view)
    {
        return view.isTiled()
                   ? whole(rgb)
                   : InputImage{resizedExactly(rgb, view.inputFor(sizeOf(rgb))), sizeOf(rgb)};
    }
};

} // namespace headroom
