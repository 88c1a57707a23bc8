#include "engine/geometry/shape.h"

#include "engine/geometry/polygon.h"

namespace headroom {

Shape::Shape(const Box& upright, ShapeParts parts) : box(upright)
{
    if (parts != ShapeParts())
        m_parts = std::make_shared<const ShapeParts>(std::move(parts));
}

const ShapeParts& Shape::parts() const
{
    static const ShapeParts none;
    return m_parts ? *m_parts : none;
}

double Shape::area() const
{
    if (!mask().empty())
        return mask().area();
    return rotated() ? rotated()->area() : box.area();
}

bool Shape::contains(Point point) const
{
    if (!mask().empty())
        return mask().contains(point);
    return rotated() ? encloses(rotated()->corners(), point) : box.contains(point);
}

Shape Shape::transformed(const Transform& transform) const
{
    if (isPlainBox())
        return transform(box);
    ShapeParts moved{mask().transformed(transform), keypoints()};
    for (auto& [position, visibility] : moved.keypoints)
        position = visibility > 0 ? transform(position) : position;
    if (rotated())
        moved.rotated = rotated()->transformed(transform);

    Box around = transform(box);
    if (!transform.keepsBoxesUpright() && !moved.mask.empty())
        around = moved.mask.extent();
    else if (!transform.keepsBoxesUpright() && moved.rotated)
        around = moved.rotated->extent();
    return {around, std::move(moved)};
}

Shape Shape::fittedTo(const Box& target) const
{
    const Point scale{target.width / box.width, target.height / box.height};
    Shape result = transformed({scale, {target.x - box.x * scale.x, target.y - box.y * scale.y}});
    result.box = target; // Without the rounding of the way there.
    return result;
}

Shape Shape::clipped(const Box& window) const
{
    if (isPlainBox())
        return intersection(box, window);
    ShapeParts kept{mask().clipped(window), keypoints(), rotated()};
    for (Keypoint& keypoint : kept.keypoints)
        keypoint = window.contains(keypoint.position) ? keypoint : Keypoint();
    return {intersection(box, window), std::move(kept)};
}

bool Shape::operator==(const Shape& other) const
{
    return box == other.box && (m_parts == other.m_parts || parts() == other.parts());
}

} // namespace headroom
