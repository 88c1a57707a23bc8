#include "engine/geometry/polygon.h"

#include <functional>
#include <iterator>
#include <map>

namespace headroom {
namespace {

void forEachEdge(const Polygon& polygon, const auto& visit)
{
    for (std::size_t index = 0; index < polygon.size(); ++index)
        visit(polygon[index], polygon[(index + 1) % polygon.size()]);
}

/// Positive if, on the screen, `point` lies to the right of the way from `from` to `to`.
double sideOf(Point from, Point to, Point point)
{
    return (to.x - from.x) * (point.y - from.y) - (to.y - from.y) * (point.x - from.x);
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

double signedAreaOf(const Polygon& polygon)
{
    double twice = 0;
    forEachEdge(polygon,
                [&twice](Point from, Point to) { twice += from.x * to.y - to.x * from.y; });
    return twice / 2;
}

double areaOf(const Polygon& polygon)
{
    return std::abs(signedAreaOf(polygon));
}

Polygon convexHullOf(Polygon points)
{
    // Andrew's monotone chain: one side from left to right, and the other on the way back.
    std::ranges::sort(points, {}, [](Point point) { return std::pair(point.x, point.y); });
    Polygon hull;
    for (int side = 0; side < 2 && !points.empty(); ++side) {
        const std::size_t start = hull.size();
        for (const Point point : points) {
            while (hull.size() > start + 1 && sideOf(hull.end()[-2], hull.back(), point) <= 0)
                hull.pop_back();
            hull.push_back(point);
        }
        hull.pop_back();
        std::ranges::reverse(points);
    }
    return hull;
}

bool crossesItself(const Polygon& polygon)
{
    const auto parts = [](Point from, Point to, Point one, Point other) {
        return sideOf(from, to, one) * sideOf(from, to, other) < 0;
    };
    bool crosses = false;
    forEachEdge(polygon, [&](Point a, Point b) {
        forEachEdge(polygon, [&](Point c, Point d) {
            crosses = crosses || (parts(a, b, c, d) && parts(c, d, a, b));
        });
    });
    return crosses;
}

Polygon bridged(const std::vector<Polygon>& rings)
{
    Polygon whole;
    for (const Polygon& ring : rings) {
        if (whole.empty()) {
            whole = ring;
            continue;
        }
        const auto nearest = [](const Polygon& polygon, Point to) {
            return std::ranges::min_element(polygon, {}, [to](Point point) {
                return (point.x - to.x) * (point.x - to.x) + (point.y - to.y) * (point.y - to.y);
            });
        };
        const auto entry = nearest(ring, *nearest(whole, ring.front()));
        const auto exit = nearest(whole, *entry);
        Polygon detour{*exit};
        std::ranges::rotate_copy(ring, entry, std::back_inserter(detour));
        detour.push_back(*entry);
        whole.insert(exit, detour.begin(), detour.end());
    }
    return whole;
}

std::vector<Polygon> ringsOf(const Polygon& polygon)
{
    std::vector<Polygon> rings;
    Polygon open;
    std::map<std::pair<double, double>, std::size_t> places;
    for (const Point& point : polygon) {
        const auto [known, isNew] = places.try_emplace({point.x, point.y}, open.size());
        if (isNew) {
            open.push_back(point);
            continue;
        }
        const auto first = open.begin() + static_cast<std::ptrdiff_t>(known->second);
        if (open.end() - first >= 3)
            rings.emplace_back(first, open.end());
        std::for_each(first + 1, open.end(), [&](Point done) { places.erase({done.x, done.y}); });
        open.erase(first + 1, open.end());
    }
    if (open.size() >= 3 || rings.empty())
        rings.push_back(std::move(open));
    std::ranges::stable_sort(rings, std::greater(), areaOf);
    return rings;
}

Point nearestOnSegment(Point from, Point to, Point point)
{
    const Point along{to.x - from.x, to.y - from.y};
    const double share = std::clamp(((point.x - from.x) * along.x + (point.y - from.y) * along.y) /
                                        std::max(along.x * along.x + along.y * along.y, 1e-12),
                                    0.0, 1.0);
    return {from.x + share * along.x, from.y + share * along.y};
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
