#include "engine/geometry/polygon.h"

namespace headroom {
namespace {

void forEachEdge(const Polygon& polygon, const auto& visit)
{
    for (std::size_t index = 0; index < polygon.size(); ++index)
        visit(polygon[index], polygon[(index + 1) % polygon.size()]);
}

/// One step of Sutherland and Hodgman's method. `depth` is how far inside a half-plane a point is.
Polygon cutBy(const Polygon& polygon, const auto& depth)
{
    Polygon kept;
    forEachEdge(polygon, [&](Point from, Point to) {
        if (depth(from) >= 0)
            kept.push_back(from);
        if (depth(from) * depth(to) < 0) {
            const double share = depth(from) / (depth(from) - depth(to));
            kept.push_back({std::lerp(from.x, to.x, share), std::lerp(from.y, to.y, share)});
        }
    });
    return kept;
}

} // namespace

double areaOf(const Polygon& polygon)
{
    double twice = 0;
    forEachEdge(polygon,
                [&twice](Point from, Point to) { twice += from.x * to.y - to.x * from.y; });
    return std::abs(twice) / 2;
}

bool encloses(const Polygon& polygon, Point point)
{
    bool inside = false;
    forEachEdge(polygon, [&](Point from, Point to) {
        if ((from.y > point.y) != (to.y > point.y) &&
            point.x < std::lerp(from.x, to.x, (point.y - from.y) / (to.y - from.y)))
            inside = !inside;
    });
    return inside;
}

Polygon clippedTo(Polygon polygon, const Box& window)
{
    polygon = cutBy(polygon, [&](Point point) { return point.x - window.x; });
    polygon = cutBy(polygon, [&](Point point) { return point.y - window.y; });
    polygon = cutBy(polygon, [&](Point point) { return window.right() - point.x; });
    return cutBy(polygon, [&](Point point) { return window.bottom() - point.y; });
}

} // namespace headroom
