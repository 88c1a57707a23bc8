#include "engine/geometry/run_lengths.h"

namespace headroom {
namespace {

/// Calls `visit` with the column, the first row and the row after the last of each stretch of set
/// pixels, in order. A run that spans several columns is a stretch in each.
void forEachStretch(const RunLengths& runs, const auto& visit)
{
    const std::int64_t rows = runs.size.height;
    std::int64_t start = 0;
    for (std::size_t index = 0; index < runs.counts.size(); ++index) {
        const std::int64_t end = std::min(start + runs.counts[index], runs.size.pixels());
        while (index % 2 == 1 && start < end) {
            const std::int64_t column = start / rows;
            visit(column, start % rows, std::min(end - column * rows, rows));
            start = (column + 1) * rows;
        }
        start = end;
    }
}

} // namespace

std::int64_t RunLengths::area() const
{
    std::int64_t pixels = 0;
    forEachStretch(*this, [&pixels](auto /*column*/, auto top, auto end) { pixels += end - top; });
    return pixels;
}

Box RunLengths::extent() const
{
    Polygon ends;
    forEachStretch(*this, [&ends](auto column, auto top, auto end) {
        ends.push_back({static_cast<double>(column), static_cast<double>(top)});
        ends.push_back({static_cast<double>(column + 1), static_cast<double>(end)});
    });
    return ends.empty() ? Box() : extentOf({ends});
}

bool RunLengths::contains(Point point) const
{
    if (!Box::covering(size).contains(point) || point.x == size.width || point.y == size.height)
        return false;
    std::int64_t left =
        static_cast<std::int64_t>(point.x) * size.height + static_cast<std::int64_t>(point.y);
    for (std::size_t index = 0; index < counts.size(); ++index) {
        left -= counts[index];
        if (left < 0)
            return index % 2 == 1;
    }
    return false;
}

RunLengths RunLengths::clipped(const Box& window) const
{
    const Box inside = intersection(window, Box::covering(size));
    RunLengths result{size};
    std::int64_t written = 0;
    forEachStretch(*this, [&](std::int64_t column, std::int64_t top, std::int64_t end) {
        top = std::max<std::int64_t>(top, std::llround(inside.y));
        end = std::min<std::int64_t>(end, std::llround(inside.bottom()));
        if (top >= end || column < std::llround(inside.x) || column >= std::llround(inside.right()))
            return;
        const std::int64_t gap = column * size.height + top - written;
        if (gap > 0 || result.counts.empty())
            result.counts.insert(result.counts.end(), {gap, 0});
        result.counts.back() += end - top;
        written += gap + end - top;
    });
    if (written < size.pixels())
        result.counts.push_back(size.pixels() - written);
    return result;
}

} // namespace headroom
