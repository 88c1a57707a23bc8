#include "engine/geometry/shape.h"

#include "engine/geometry/polygon.h"

namespace headroom {

Shape::Shape(const Box& upright, ShapeParts parts) : box(upright)
{
    if (parts != ShapeParts())
        m_parts = std::make_shared<const ShapeParts>(std::move(parts));
}

Shape Shape::stuff(RunLengths bitmap, const Transform& placement)
{
    return of(Mask::stuff(std::move(bitmap), placement));
}

ShapeKind Shape::kind() const
{
    if (!mask().empty())
        return mask().bitmap() ? ShapeKind::Bitmap : ShapeKind::Polygon;
    return rotated() ? ShapeKind::RotatedBox : ShapeKind::Box;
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

RotatedBox Shape::rectangle() const
{
    if (const std::optional<RotatedBox>& own = rotated())
        return *own;
    const RotatedBox fitting = RotatedBox::aroundHull(mask().convexHull());
    return fitting.area() > 0 ? fitting : RotatedBox::turning(box, 0);
}

Shape Shape::transformed(const Transform& transform) const
{
    if (isPlainBox())
        return transform(box);
    ShapeParts moved{mask().transformed(transform), keypoints()};
    for (Keypoint& point : moved.keypoints)
        point.position = point.visibility > 0 ? transform(point.position) : point.position;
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
    Shape result = transformed(Transform::fitting(box, target));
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

Shape Shape::confinedTo(const Box& window) const
{
    if (keypoints().empty())
        return clipped(window);
    ShapeParts moved = parts();
    for (Keypoint& point : moved.keypoints)
        point.position = {std::clamp(point.position.x, window.x, window.right()),
                          std::clamp(point.position.y, window.y, window.bottom())};
    return Shape(box, std::move(moved)).clipped(window);
}

bool Shape::operator==(const Shape& other) const
{
    return box == other.box && (m_parts == other.m_parts || parts() == other.parts());
}

} // namespace headroom
