#pragma once

#include "engine/geometry/shape.h"

#include <functional>

// The places at which a shape can be taken hold of: its keypoints, the vertices and edges of its
// polygons, and the corners, sides and turning knob of its rotated box.
namespace headroom::ui {

struct Handle {
    /// The shape with the handle moved there.
    std::function<Shape(Point)> draggedTo;
    /// After a Shift+click, which deletes a vertex, and takes a keypoint from visible to hidden to
    /// gone.
    std::optional<Shape> altered;
};

/// `reach` is how near counts as touching, in the image's pixels.
std::optional<Handle> shapeHandleAt(const Shape& shape, Point point, double reach, Size image);
/// Where its handles are to be drawn, apart from those of its keypoints.
Polygon placesOfHandles(const Shape& shape, double reach);

/// If the keypoint lies outside the box, that grows to hold it with a margin.
Shape withKeypoint(const Shape& shape, std::size_t index, const Keypoint& keypoint, Size image);

} // namespace headroom::ui
