#pragma once

#include "engine/geometry/mask.h"
#include "engine/geometry/rotated_box.h"

#include <optional>

namespace headroom {

struct Keypoint {
    Point position;
    int visibility = 0; ///< As in COCO: 0 not labelled, 1 hidden, 2 visible.
    float score = 0;    ///< How sure a model is of its place. A label has none.

    bool operator==(const Keypoint&) const = default;
};

/// What a shape may have besides its box.
struct ShapeParts {
    Mask mask;
    std::vector<Keypoint> keypoints; ///< In the order of the class's `Skeleton`.
    std::optional<RotatedBox> rotated;

    bool operator==(const ShapeParts&) const = default;
};

/// The finest outline that a shape has.
enum class ShapeKind { Box, Polygon, Bitmap, RotatedBox };

/// Where an object is. Labels, suggestions, training targets and detections all hold one, so that
/// augmentation, tiling and editing move every kind of shape in the same way.
///
/// The parts are immutable and shared between copies. A plain box allocates nothing.
class Shape {
public:
    Shape() = default;
    /// Implicit, since a box is a shape.
    Shape(const Box& upright) : box(upright) {}
    Shape(double x, double y, double width, double height) : box{x, y, width, height} {}
    Shape(const Box& upright, ShapeParts parts);
    /// With the upright box around it.
    static Shape of(const RotatedBox& rotated) { return {rotated.extent(), {.rotated = rotated}}; }
    /// With the box around it.
    static Shape of(const Mask& mask) { return {mask.extent(), {mask}}; }
    /// A class's region in a label map.
    static Shape stuff(RunLengths bitmap, const Transform& placement = {});

    /// Assigning to it leaves the parts where they are; `fittedTo` takes them along.
    Box box;

    ShapeKind kind() const;
    bool isStuff() const { return mask().isStuff(); }
    bool isPlainBox() const { return !m_parts; }
    const ShapeParts& parts() const;
    const Mask& mask() const { return parts().mask; }
    const std::vector<Keypoint>& keypoints() const { return parts().keypoints; }
    const std::optional<RotatedBox>& rotated() const { return parts().rotated; }

    bool hasKeypoints() const
    {
        return std::ranges::any_of(keypoints(),
                                   [](const Keypoint& one) { return one.visibility > 0; });
    }

    /// These two go by the finest outline that it has: the mask, the rotated box or the box.
    double area() const;
    bool contains(Point point) const;

    /// Its rotated box, or else the smallest around its mask, or else its upright box.
    RotatedBox rectangle() const;

    /// Under a rotation, the new box is drawn around the finest outline.
    Shape transformed(const Transform& transform) const;
    /// With that mask in place of its own, and the box around it.
    Shape withMask(const Mask& other) const
    {
        return {other.extent(), {other, keypoints(), rotated()}};
    }
    /// Moved and stretched, so that its box becomes `target`.
    Shape fittedTo(const Box& target) const;
    /// Cuts the box and the mask, and marks the keypoints outside `window` as not labelled. A
    /// rotated box stays whole, since a part of one is no rectangle.
    Shape clipped(const Box& window) const;

    /// The same for a prediction, whose keypoints move to the nearest place within `window`.
    Shape confinedTo(const Box& window) const;

    bool operator==(const Shape& other) const;

private:
    std::shared_ptr<const ShapeParts> m_parts;
};

} // namespace headroom
