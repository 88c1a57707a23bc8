#pragma once

#include "engine/onnx/postprocessing.h"
#include "engine/onnx/trace.h"

namespace headroom::onnx {

/// Runs a head on regions over the detections a chunk at a time, so that a crowded image takes no
/// more memory. `head` takes a chunk's boxes and labels, and then the `levels`. Each output has a
/// row for each detection.
std::map<std::string, Graph::Port> scanRegions(const Trace& head, const Values& levels,
                                               const DetectionValues& found, Type weightType);

} // namespace headroom::onnx
