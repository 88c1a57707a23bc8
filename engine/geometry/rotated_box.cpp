#include "engine/geometry/rotated_box.h"

#include <numbers>
#include <optional>

namespace headroom {

RotatedBox RotatedBox::around(const Polygon& corners)
{
    std::optional<RotatedBox> best;
    for (auto from = corners.begin(); from != corners.end(); ++from) {
        for (auto to = from + 1; to != corners.end(); ++to) {
            const double degrees =
                std::atan2(to->y - from->y, to->x - from->x) * 180 / std::numbers::pi;
            const Box box = extentOf({Transform::rotation(-degrees, {})(corners)});
            // Rounded corners must not decide between the sides of a rectangle.
            if (!best || box.area() < 0.98 * best->area())
                best = {Transform::rotation(degrees, {})(box.centre()), box.width, box.height,
                        degrees};
        }
    }
    return best.value_or(RotatedBox());
}

bool RotatedBox::hasCorners(const Polygon& polygon, double tolerance) const
{
    return polygon.size() == 4 && std::ranges::all_of(corners(), [&](Point own) {
               return std::ranges::any_of(polygon, [&](Point point) {
                   return std::hypot(point.x - own.x, point.y - own.y) <= tolerance;
               });
           });
}

Polygon RotatedBox::corners() const
{
    const Box upright{centre.x - width / 2, centre.y - height / 2, width, height};
    return Transform::rotation(degrees, centre)(upright.corners());
}

RotatedBox RotatedBox::transformed(const Transform& transform) const
{
    if (transform == Transform{.shift = transform.shift})
        return {transform(centre), width, height, degrees};
    const Transform turned = Transform::rotation(degrees, {}).then(transform);
    const double stretch = std::hypot(turned.scale.x, turned.shear.y);
    return {transform(centre), width * stretch,
            height * std::abs(transform.determinant()) / stretch,
            std::atan2(turned.shear.y, turned.scale.x) * 180 / std::numbers::pi};
}

} // namespace headroom
