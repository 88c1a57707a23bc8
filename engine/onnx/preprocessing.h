#pragma once

#include "engine/catalogue/input_view.h"
#include "engine/onnx/graph.h"

namespace headroom::onnx {

struct NetworkInput {
    Value pixels;  ///< Float [1, H, W, 3], padded.
    Value source;  ///< The image's height and width.
    Value content; ///< Those of the part of `pixels` that shows it.
};

/// `resizedExactly` and `padded` as nodes, with the same result to the last bit. A tile is only
/// padded, unless it is larger than the view's. `image` is 8-bit [height, width, 3].
NetworkInput preprocess(const Value& image, InputView view);

} // namespace headroom::onnx
