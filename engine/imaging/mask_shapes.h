#pragma once

#include "engine/geometry/shape.h"

// Shapes that are made of pixels, which a segmenter or a brush gives.
namespace headroom {

/// The object that a segmenter's mask shows, as a shape of that kind. Specks and pinholes are left
/// out, and a polygon gets few enough vertices to be edited. Empty if the mask covers nothing.
std::optional<Shape> shapeFromMask(const Mask& mask, ShapeKind kind, Size image);

/// The pixels of an image that a round brush covers along a path of one point or more.
RunLengths pixelsOfStroke(const Polygon& path, double diameter, Size image);

} // namespace headroom
