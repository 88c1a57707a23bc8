#include "engine/geometry/rotated_box.h"

#include "engine/geometry/polygon.h"

#include <numbers>
#include <optional>

namespace headroom {

namespace {

double degreesFromTo(Point from, Point to)
{
    return std::atan2(to.y - from.y, to.x - from.x) * 180 / std::numbers::pi;
}

} // namespace

RotatedBox RotatedBox::around(const Polygon& points, double degrees)
{
    const Box box = extentOf({Transform::rotation(-degrees, {})(points)});
    return {Transform::rotation(degrees, {})(box.centre()), box.width, box.height, degrees};
}

RotatedBox RotatedBox::around(const Polygon& corners)
{
    std::optional<RotatedBox> best;
    for (auto from = corners.begin(); from != corners.end(); ++from) {
        for (auto to = from + 1; to != corners.end(); ++to) {
            const RotatedBox one = around(corners, degreesFromTo(*from, *to));
            // Rounded corners must not decide between the sides of a rectangle.
            if (!best || one.area() < 0.98 * best->area())
                best = one;
        }
    }
    return best.value_or(RotatedBox());
}

RotatedBox RotatedBox::aroundHull(const Polygon& hull)
{
    // One of its sides lies along an edge of the hull.
    std::optional<RotatedBox> best;
    for (std::size_t index = 0; index < hull.size(); ++index) {
        const RotatedBox one =
            around(hull, degreesFromTo(hull[index], hull[(index + 1) % hull.size()]));
        if (!best || one.area() < best->area())
            best = one;
    }
    return best.value_or(RotatedBox());
}

double RotatedBox::areaSharedWith(const Polygon& polygon) const
{
    return areaOf(clippedTo(Transform::rotation(-degrees, centre)(polygon),
                            {centre.x - width / 2, centre.y - height / 2, width, height}));
}

double intersectionOverUnion(const RotatedBox& a, const RotatedBox& b)
{
    const double shared = a.areaSharedWith(b.corners());
    return shared > 0 ? shared / (a.area() + b.area() - shared) : 0;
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
