#pragma once

#include "engine/geometry/box.h"

namespace headroom {

/// An affine map of the plane. A negative scale mirrors.
struct Transform {
    Point scale{1, 1};
    Point shift;
    Point shear; ///< How much of y is added to x, and of x to y.

    static Transform resizing(Size from, Size to)
    {
        return {{static_cast<double>(to.width) / from.width,
                 static_cast<double>(to.height) / from.height}};
    }

    /// Moves and stretches the one box onto the other.
    static Transform fitting(const Box& from, const Box& to)
    {
        const Point scale{to.width / from.width, to.height / from.height};
        return {scale, {to.x - from.x * scale.x, to.y - from.y * scale.y}};
    }

    /// Clockwise on the screen, where y points down.
    static Transform rotation(double degrees, Point pivot);

    /// Whether upright boxes stay upright, as they do under mirroring and quarter turns.
    bool keepsBoxesUpright() const { return shear == Point() || scale == Point(); }
    /// The factor by which areas change, which is negative if it mirrors.
    double determinant() const { return scale.x * scale.y - shear.x * shear.y; }
    Transform inverted() const;
    /// This one, followed by `next`.
    Transform then(const Transform& next) const;

    Point operator()(Point point) const
    {
        return {point.x * scale.x + point.y * shear.x + shift.x,
                point.y * scale.y + point.x * shear.y + shift.y};
    }

    Polygon operator()(Polygon polygon) const;
    /// The smallest upright box around the result.
    Box operator()(const Box& box) const;

    bool operator==(const Transform&) const = default;
};

} // namespace headroom
