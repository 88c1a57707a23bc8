#include "engine/geometry/rasterising.h"

#include "engine/geometry/polygon.h"

#include <array>
#include <map>
#include <numeric>

namespace headroom {
namespace {

constexpr int stepsPerPixel = 5;
/// A pixel's centre lies between this step of it and the next.
constexpr int stepBeforeCentre = 2;

/// Adds the pixel below each place where the edge passes the centre line of a column. Its ends are
/// in whole steps, and it is walked along its longer axis.
void addCrossings(Point from, Point to, Size grid, std::vector<std::int64_t>& crossings)
{
    const auto along = std::abs(to.x - from.x) >= std::abs(to.y - from.y) ? &Point::x : &Point::y;
    if (from.*along > to.*along)
        std::swap(from, to);
    const double length = to.*along - from.*along;
    const Point slope{(to.x - from.x) / length, (to.y - from.y) / length};
    Point last = from;
    for (int step = 1; step <= length; ++step) {
        const Point next{std::floor(from.x + slope.x * step + 0.5),
                         std::floor(from.y + slope.y * step + 0.5)};
        const double column = (std::min(last.x, next.x) - stepBeforeCentre) / stepsPerPixel;
        const double row = std::ceil((std::min(last.y, next.y) - stepBeforeCentre) / stepsPerPixel);
        if (last.x != next.x && column == std::floor(column) && column >= 0 && column < grid.width)
            crossings.push_back(
                std::llround(column * grid.height + std::clamp<double>(row, 0, grid.height)));
        last = next;
    }
}

RunLengths rasterisedPolygon(const Polygon& polygon, Size grid)
{
    // Only a vertex that is absurdly far away is cut off, since cutting moves an edge's ends.
    const double reach = std::max(4.0 * grid.longestSide(), 1000.0);
    Polygon steps = clippedTo(polygon, {-reach, -reach, 2 * reach, 2 * reach});
    for (Point& point : steps)
        point = {std::trunc(stepsPerPixel * point.x + 0.5),
                 std::trunc(stepsPerPixel * point.y + 0.5)};

    std::vector<std::int64_t> crossings;
    for (std::size_t index = 0; index < steps.size(); ++index)
        addCrossings(steps[index], steps[(index + 1) % steps.size()], grid, crossings);
    std::ranges::sort(crossings);
    RunLengthsBuilder runs(grid);
    for (std::size_t index = 0; index + 1 < crossings.size(); index += 2) {
        if (crossings[index + 1] > crossings[index])
            runs.add(crossings[index], crossings[index + 1] - crossings[index]);
    }
    return runs.finish();
}

RunLengths resampledBitmap(const Mask& mask, Size grid)
{
    const RunLengths& source = *mask.bitmap();
    std::vector<std::int64_t> ends(source.counts.size());
    std::inclusive_scan(source.counts.begin(), source.counts.end(), ends.begin());
    const auto isSet = [&](Point point) {
        if (!Box::covering(source.size).contains(point) || point.x == source.size.width ||
            point.y == source.size.height)
            return false;
        const std::int64_t pixel = static_cast<std::int64_t>(point.x) * source.size.height +
                                   static_cast<std::int64_t>(point.y);
        return (std::ranges::upper_bound(ends, pixel) - ends.begin()) % 2 == 1;
    };

    const Transform back = mask.placement().inverted();
    const Box reach = intersection(mask.extent(), Box::covering(grid));
    RunLengthsBuilder runs(grid);
    if (reach.area() <= 0)
        return runs.finish();
    const Size end{std::min(gridHolding(reach).width, grid.width),
                   std::min(gridHolding(reach).height, grid.height)};
    for (auto x = static_cast<int>(reach.x); x < end.width; ++x) {
        for (auto y = static_cast<int>(reach.y); y < end.height; ++y) {
            if (isSet(back(Point{x + 0.5, y + 0.5})))
                runs.add(std::int64_t{x} * grid.height + y, 1);
        }
    }
    return runs.finish();
}

bool isOnItsOwnGrid(const Mask& mask)
{
    return mask.bitmap() && mask.placement() == Transform();
}

/// A map with a border of cells around it that are below any level.
class ContourTracer {
public:
    ContourTracer(std::span<const float> values, Size grid, double level)
        : m_values(values), m_grid(grid), m_level(level)
    {
        for (int y = -1; y < grid.height; ++y) {
            for (int x = -1; x < grid.width; ++x)
                linkSquare({Cell{x, y}, {x + 1, y}, {x + 1, y + 1}, {x, y + 1}});
        }
    }

    /// Outlines run clockwise, and holes the other way.
    std::vector<Polygon> takeRings()
    {
        std::vector<Polygon> rings;
        while (!m_next.empty()) {
            Polygon& ring = rings.emplace_back();
            for (auto link = m_next.extract(m_next.begin()); link;
                 link = m_next.extract(link.mapped()))
                ring.push_back(placeOf(link.key()));
        }
        return rings;
    }

private:
    using Cell = std::pair<int, int>;
    /// From a cell inside the region to a neighbour outside.
    using Crossing = std::pair<Cell, Cell>;

    bool isOnGrid(Cell cell) const
    {
        return cell.first >= 0 && cell.second >= 0 && cell.first < m_grid.width &&
               cell.second < m_grid.height;
    }

    double valueAt(Cell cell) const
    {
        return m_values[static_cast<std::size_t>(std::int64_t{cell.second} * m_grid.width +
                                                 cell.first)];
    }

    bool isInside(Cell cell) const { return isOnGrid(cell) && valueAt(cell) > m_level; }

    /// Going clockwise round the square, each way out of the region links back to the way in.
    void linkSquare(const std::array<Cell, 4>& corners)
    {
        const auto before = [](std::size_t corner) { return (corner + 3) % 4; };
        for (std::size_t out = 0; out < corners.size(); ++out) {
            if (isInside(corners[out]) || !isInside(corners[before(out)]))
                continue;
            std::size_t in = before(out);
            while (isInside(corners[before(in)]))
                in = before(in);
            m_next[{corners[before(out)], corners[out]}] = {corners[in], corners[before(in)]};
        }
    }

    Point placeOf(const Crossing& crossing) const
    {
        const auto [in, out] = crossing;
        const double share = isOnGrid(out) && std::isfinite(valueAt(out))
                                 ? (valueAt(in) - m_level) / (valueAt(in) - valueAt(out))
                                 : 0.5;
        return {in.first + 0.5 + share * (out.first - in.first),
                in.second + 0.5 + share * (out.second - in.second)};
    }

    std::span<const float> m_values;
    Size m_grid;
    double m_level;
    std::map<Crossing, Crossing> m_next;
};

} // namespace

RunLengths rasterised(const Mask& mask, Size grid)
{
    if (mask.bitmap())
        return isOnItsOwnGrid(mask) && mask.bitmap()->size == grid ? *mask.bitmap()
                                                                   : resampledBitmap(mask, grid);
    std::vector parts{RunLengthsBuilder(grid).finish()};
    for (const Polygon& polygon : mask.polygons())
        parts.push_back(rasterisedPolygon(polygon, grid));
    return unionOf(parts);
}

MaskOverlap MaskOverlap::of(const Mask& first, const Mask& second)
{
    Size grid = gridHolding(extentOf({first.extent().corners(), second.extent().corners()}));
    // On its own grid, a bitmap need not be resampled.
    if (isOnItsOwnGrid(second))
        grid = {std::max(grid.width, second.bitmap()->size.width),
                std::max(grid.height, second.bitmap()->size.height)};
    const std::vector both{rasterised(first, grid), rasterised(second, grid)};
    const auto [a, b] = std::pair<double, double>(both[0].area(), both[1].area());
    return {a, b, a + b - static_cast<double>(unionOf(both).area())};
}

Mask maskStretchedOver(const Box& window, std::span<const float> shares, Size grid)
{
    std::vector<Polygon> rings = ContourTracer(shares, grid, 0.5).takeRings();
    if (std::ranges::any_of(rings, [](const Polygon& ring) { return signedAreaOf(ring) < 0; }))
        rings = std::vector<Polygon>{bridged(rings)};
    return Mask(std::move(rings)).transformed(Transform::fitting(Box::covering(grid), window));
}

RunLengths positiveRegionOf(std::span<const float> logits, Size grid, const Box& window, Size image)
{
    struct Tap {
        std::size_t low = 0;
        std::size_t high = 0;
        float share = 0;
    };
    const auto tapAt = [](int pixel, double start, double length, int cells) {
        const double place =
            std::clamp((pixel + 0.5 - start) * cells / length - 0.5, 0.0, cells - 1.0);
        const auto low = static_cast<std::size_t>(place);
        return Tap{low, std::min(low + 1, static_cast<std::size_t>(cells - 1)),
                   static_cast<float>(place - static_cast<double>(low))};
    };
    const Box reach = intersection(window, Box::covering(image));
    const auto top = static_cast<int>(reach.y);
    std::vector<Tap> rows;
    for (int y = top; y < reach.bottom(); ++y)
        rows.push_back(tapAt(y, window.y, window.height, grid.height));

    RunLengthsBuilder runs(image);
    std::vector<float> column(static_cast<std::size_t>(grid.height));
    for (auto x = static_cast<int>(reach.x); x < reach.right(); ++x) {
        const Tap across = tapAt(x, window.x, window.width, grid.width);
        for (std::size_t row = 0; float& value : column) {
            const auto cells = logits.subspan(row++ * static_cast<std::size_t>(grid.width));
            value = cells[across.low] + across.share * (cells[across.high] - cells[across.low]);
        }
        if (std::ranges::max(column) <= 0)
            continue;
        for (std::int64_t place = std::int64_t{x} * image.height + top;
             const auto& [low, high, share] : rows) {
            if (column[low] + share * (column[high] - column[low]) > 0)
                runs.add(place, 1);
            ++place;
        }
    }
    return runs.finish();
}

Shape sketchOf(const Shape& shape)
{
    const Size grid = shape.isStuff() ? Size{128, 96} : Size{48, 48};
    // The regions of one label map share a grid, so that they still meet.
    const Box extent = shape.isStuff()
                           ? shape.mask().placement()(Box::covering(shape.mask().bitmap()->size))
                           : shape.mask().extent();
    if (extent.area() <= 0)
        return shape;
    const Transform toGrid = Transform::fitting(extent, Box::covering(grid));
    RunLengths pixels = rasterised(shape.mask().transformed(toGrid), grid);
    return {shape.box,
            {shape.isStuff() ? Mask::stuff(std::move(pixels), toGrid.inverted())
                             : Mask(std::move(pixels), toGrid.inverted())}};
}

} // namespace headroom
