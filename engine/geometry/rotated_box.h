#pragma once

#include "engine/geometry/transform.h"

namespace headroom {

struct RotatedBox {
    Point centre;
    double width = 0;
    double height = 0;
    double degrees =
        0; ///< Clockwise on the screen, from the x axis to the side that is `width` long.

    double area() const { return width * height; }
    Polygon corners() const;
    /// An uneven scale makes a parallelogram of it. The result then has that one's centre, area and
    /// first side.
    RotatedBox transformed(const Transform& transform) const;

    bool operator==(const RotatedBox&) const = default;
};

} // namespace headroom
