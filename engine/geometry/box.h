#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

namespace headroom {

struct Size {
    int width = 0;
    int height = 0;

    int longestSide() const { return std::max(width, height); }
    std::int64_t pixels() const { return std::int64_t{width} * height; }
    bool operator==(const Size&) const = default;
};

/// `size` times `factor`, each side rounded to the nearest pixel and at least one.
inline Size scaled(Size size, double factor)
{
    const auto scale = [factor](int side) {
        return std::max(1, static_cast<int>(std::lround(side * factor)));
    };
    return {scale(size.width), scale(size.height)};
}

/// The same shape with the given longest side.
inline Size fitted(Size size, int longestSide)
{
    return scaled(size, static_cast<double>(longestSide) / size.longestSide());
}

/// Each side rounded up to a multiple of `alignment`.
inline Size aligned(Size size, int alignment)
{
    const auto align = [alignment](int side) {
        return (side + alignment - 1) / alignment * alignment;
    };
    return {align(size.width), align(size.height)};
}

struct Point {
    double x = 0;
    double y = 0;

    bool operator==(const Point&) const = default;
};

inline double distanceBetween(Point a, Point b)
{
    return std::hypot(a.x - b.x, a.y - b.y);
}

using Polygon = std::vector<Point>;

/// An upright rectangle in continuous pixels: a whole image is {0, 0, width, height}.
struct Box {
    double x = 0;
    double y = 0;
    double width = 0;
    double height = 0;

    /// From two opposite corners, in any order. A NaN in either carries over.
    static Box spanning(Point a, Point b)
    {
        const Point extent{b.x - a.x, b.y - a.y};
        return {std::min(a.x, b.x), std::min(a.y, b.y), extent.x < 0 ? -extent.x : extent.x,
                extent.y < 0 ? -extent.y : extent.y};
    }

    static Box covering(Size size)
    {
        return {0, 0, static_cast<double>(size.width), static_cast<double>(size.height)};
    }

    double right() const { return x + width; }
    double bottom() const { return y + height; }
    double area() const { return width * height; }
    Point centre() const { return {x + width / 2, y + height / 2}; }
    /// Clockwise from the top left.
    Polygon corners() const { return {{x, y}, {right(), y}, {right(), bottom()}, {x, bottom()}}; }

    /// Its edges count as inside.
    bool contains(Point point) const
    {
        return point.x >= x && point.x <= right() && point.y >= y && point.y <= bottom();
    }

    bool encloses(const Box& other) const
    {
        return contains(Point{other.x, other.y}) && contains(Point{other.right(), other.bottom()});
    }

    bool operator==(const Box&) const = default;
};

/// Has no area where the two do not overlap.
inline Box intersection(const Box& a, const Box& b)
{
    const double left = std::max(a.x, b.x);
    const double top = std::max(a.y, b.y);
    return {left, top, std::max(0.0, std::min(a.right(), b.right()) - left),
            std::max(0.0, std::min(a.bottom(), b.bottom()) - top)};
}

inline double intersectionOverUnion(const Box& a, const Box& b)
{
    const double shared = intersection(a, b).area();
    return shared > 0 ? shared / (a.area() + b.area() - shared) : 0;
}

/// Whether no edge of one is further than `tolerance` from the other's.
inline bool areWithin(const Box& a, const Box& b, double tolerance)
{
    return std::max({std::abs(a.x - b.x), std::abs(a.y - b.y), std::abs(a.right() - b.right()),
                     std::abs(a.bottom() - b.bottom())}) <= tolerance;
}

/// The smallest box around one or more polygons, none of them empty.
inline Box extentOf(const std::vector<Polygon>& polygons)
{
    Point least = polygons.front().front();
    Point most = least;
    for (const Polygon& polygon : polygons) {
        for (const Point& point : polygon) {
            least = {std::min(least.x, point.x), std::min(least.y, point.y)};
            most = {std::max(most.x, point.x), std::max(most.y, point.y)};
        }
    }
    return Box::spanning(least, most);
}

} // namespace headroom
