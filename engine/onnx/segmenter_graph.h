#pragma once

#include "engine/catalogue/input_view.h"
#include "engine/onnx/trace.h"

#include <span>

namespace headroom::onnx {

inline constexpr const char* labelMapName = "label_map";

/// From an image of any size to its label map, as `LogitBlender` makes it. The graph cuts and
/// blends tiles itself. The traces' output is that of `Segmenter::rawOutputs`.
void buildSegmenter(Graph& graph, InputView view, std::span<const Trace> traces, Type weightType);

} // namespace headroom::onnx
