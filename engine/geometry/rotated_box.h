#pragma once

#include "engine/geometry/transform.h"

namespace headroom {

struct RotatedBox {
    Point centre;
    double width = 0;
    double height = 0;
    /// Clockwise on the screen, from the x axis to the side that is `width` long.
    double degrees = 0;

    static RotatedBox turning(const Box& box, double degrees)
    {
        return {box.centre(), box.width, box.height, degrees};
    }
    /// The smallest one around four corners. Of a rectangle's sides, the first becomes its width.
    static RotatedBox around(const Polygon& corners);

    double area() const { return width * height; }
    Polygon corners() const;
    /// The upright box around it.
    Box extent() const { return extentOf({corners()}); }
    /// Whether `polygon` is its four corners, in any order and within `tolerance` pixels.
    bool hasCorners(const Polygon& polygon, double tolerance) const;
    /// An uneven scale makes a parallelogram of it. The result then has that one's centre, area and
    /// first side.
    RotatedBox transformed(const Transform& transform) const;

    bool operator==(const RotatedBox&) const = default;
};

} // namespace headroom
