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
    /// The smallest one at that angle around one or more points.
    static RotatedBox around(const Polygon& points, double degrees);
    /// The one of least area around a convex polygon.
    static RotatedBox aroundHull(const Polygon& hull);

    double area() const { return width * height; }
    Polygon corners() const;
    /// The upright box around it.
    Box extent() const { return extentOf({corners()}); }
    /// Whether `polygon` is its four corners, in any order and within `tolerance` pixels.
    bool hasCorners(const Polygon& polygon, double tolerance) const;
    /// The area that it has in common with `polygon`.
    double areaSharedWith(const Polygon& polygon) const;
    /// An uneven scale makes a parallelogram of it. The result then has that one's centre, area and
    /// first side.
    RotatedBox transformed(const Transform& transform) const;

    bool operator==(const RotatedBox&) const = default;
};

double intersectionOverUnion(const RotatedBox& a, const RotatedBox& b);

} // namespace headroom
