#include "engine/geometry/rotated_box.h"

#include <numbers>

namespace headroom {

Polygon RotatedBox::corners() const
{
    const Box upright{centre.x - width / 2, centre.y - height / 2, width, height};
    return Transform::rotation(degrees, centre)(upright.corners());
}

RotatedBox RotatedBox::transformed(const Transform& transform) const
{
    const Transform turned = Transform::rotation(degrees, {}).then(transform);
    const double stretch = std::hypot(turned.scale.x, turned.shear.y);
    return {transform(centre), width * stretch,
            height * std::abs(transform.determinant()) / stretch,
            std::atan2(turned.shear.y, turned.scale.x) * 180 / std::numbers::pi};
}

} // namespace headroom
