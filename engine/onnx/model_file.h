#pragma once

#include "engine/onnx/graph.h"
#include "engine/weights/safetensors.h"

namespace headroom::onnx {

/// Writes atomically, for operator set 17.
void writeModel(const Path& file, const Graph& graph, const Metadata& metadata);

/// Throws unless ONNX Runtime loads the file, which checks its nodes, types and shapes.
void checkModel(const Path& file);

} // namespace headroom::onnx
