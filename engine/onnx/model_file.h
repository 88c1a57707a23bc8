#pragma once

#include "engine/onnx/graph.h"
#include "engine/weights/safetensors.h"

namespace headroom::onnx {

/// Writes atomically, for operator set 17.
void writeModel(const Path& file, const Graph& graph, const Metadata& metadata);

/// Throws unless ONNX's checker accepts the file.
void checkModel(const Path& file);

} // namespace headroom::onnx
