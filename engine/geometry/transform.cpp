#include "engine/geometry/transform.h"

#include <numbers>

namespace headroom {

Transform Transform::rotation(double degrees, Point pivot)
{
    const double cos = std::cos(degrees * std::numbers::pi / 180);
    const double sin = std::sin(degrees * std::numbers::pi / 180);
    return Transform{.shift = {-pivot.x, -pivot.y}}.then({{cos, cos}, pivot, {-sin, sin}});
}

Transform Transform::inverted() const
{
    const double factor = 1 / determinant();
    Transform inverse{.scale = {scale.y * factor, scale.x * factor},
                      .shear = {-shear.x * factor, -shear.y * factor}};
    inverse.shift = inverse(Point{-shift.x, -shift.y});
    return inverse;
}

Transform Transform::then(const Transform& next) const
{
    const Transform linear{.scale = next.scale, .shear = next.shear};
    const Point xAxis = linear(Point{scale.x, shear.y});
    const Point yAxis = linear(Point{shear.x, scale.y});
    return {{xAxis.x, yAxis.y}, next(shift), {yAxis.x, xAxis.y}};
}

Polygon Transform::operator()(Polygon polygon) const
{
    for (Point& point : polygon)
        point = (*this)(point);
    return polygon;
}

Box Transform::operator()(const Box& box) const
{
    if (!keepsBoxesUpright())
        return extentOf({(*this)(box.corners())});
    return Box::spanning((*this)(Point{box.x, box.y}), (*this)(Point{box.right(), box.bottom()}));
}

} // namespace headroom
