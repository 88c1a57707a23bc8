#include "engine/geometry/mask.h"

#include "engine/geometry/polygon.h"

namespace headroom {

Mask::Mask(RunLengths bitmap, const Transform& placement)
    : m_bitmap(std::make_shared<const RunLengths>(std::move(bitmap))), m_placement(placement)
{
}

Mask Mask::stuff(RunLengths bitmap, const Transform& placement)
{
    Mask mask(std::move(bitmap), placement);
    mask.m_isStuff = true;
    return mask;
}

double Mask::area() const
{
    if (m_bitmap)
        return static_cast<double>(m_bitmap->area()) * std::abs(m_placement.determinant());
    double sum = 0;
    for (const Polygon& polygon : m_polygons)
        sum += areaOf(polygon);
    return sum;
}

Box Mask::extent() const
{
    if (m_bitmap)
        return m_placement(m_bitmap->extent());
    return m_polygons.empty() ? Box() : extentOf(m_polygons);
}

bool Mask::contains(Point point) const
{
    if (m_bitmap)
        return m_bitmap->contains(m_placement.inverted()(point));
    return std::ranges::any_of(m_polygons,
                               [point](const Polygon& one) { return encloses(one, point); });
}

Polygon Mask::convexHull() const
{
    Polygon points;
    for (const Polygon& polygon : m_polygons)
        points.insert(points.end(), polygon.begin(), polygon.end());
    if (m_bitmap)
        m_bitmap->forEachStretch([&](auto column, auto top, auto end) {
            for (const Point corner : boxOfStretch(column, top, end).corners())
                points.push_back(m_placement(corner));
        });
    return convexHullOf(std::move(points));
}

Point Mask::middle() const
{
    if (!m_bitmap)
        return extent().centre();
    Box longest;
    m_bitmap->forEachStretch([&longest](auto column, auto top, auto end) {
        if (const Box stretch = boxOfStretch(column, top, end); stretch.height > longest.height)
            longest = stretch;
    });
    return m_placement(longest.centre());
}

Mask Mask::transformed(const Transform& transform) const
{
    Mask result = *this;
    if (m_bitmap)
        result.m_placement = m_placement.then(transform);
    for (Polygon& polygon : result.m_polygons)
        polygon = transform(std::move(polygon));
    return result;
}

Mask Mask::clipped(const Box& window) const
{
    if (empty() || window.encloses(extent()))
        return *this;
    if (m_bitmap) {
        Mask part(m_bitmap->clipped(m_placement.inverted()(window)), m_placement);
        part.m_isStuff = m_isStuff;
        return part;
    }
    std::vector<Polygon> kept;
    for (const Polygon& polygon : m_polygons) {
        if (Polygon part = clippedTo(polygon, window); areaOf(part) > 0)
            kept.push_back(std::move(part));
    }
    return Mask(std::move(kept));
}

bool Mask::operator==(const Mask& other) const
{
    const bool sameBitmap =
        m_bitmap && other.m_bitmap ? *m_bitmap == *other.m_bitmap : m_bitmap == other.m_bitmap;
    return sameBitmap && m_polygons == other.m_polygons && m_placement == other.m_placement &&
           m_isStuff == other.m_isStuff;
}

} // namespace headroom
