#pragma once

#include "engine/onnx/graph.h"

// Nodes for rotated boxes, which are rows of a centre, a width, a height and an angle in radians.
namespace headroom::onnx {

/// Clockwise, as `RotatedBox::corners` gives them. [n, 5] -> [n, 4, 2]
Value cornersOf(const Value& rotated);

/// The exact IoU of one with each of the others. [1, 5], [n, 5] -> [n]
Value rotatedIou(const Value& one, const Value& others);

/// `rotatedNms` as a loop: the rising indices of the first `most`, a size, that survive. The boxes
/// are best first, and compete within their labels. [n, 5], [n]
Value rotatedNms(const Value& rotated, const Value& labels, double maxIou, const Value& most);

} // namespace headroom::onnx
