#include "engine/geometry/label_map.h"

#include "engine/geometry/rasterising.h"

namespace headroom {
namespace {

/// The first pixel whose centre is not before `edge`. The slack keeps rounding from opening a gap
/// between two boxes that share an edge.
int pixelAfter(double edge, int length)
{
    return static_cast<int>(std::clamp<double>(std::ceil(edge - 0.5 - 1e-6), 0, length));
}

} // namespace

LabelMap::LabelMap(Size size, int label)
    : m_size(size), m_labels(static_cast<std::size_t>(size.pixels()), static_cast<Label>(label))
{
}

void LabelMap::fill(const Box& box, int label)
{
    const int left = pixelAfter(box.x, m_size.width);
    const int right = pixelAfter(box.right(), m_size.width);
    const int bottom = pixelAfter(box.bottom(), m_size.height);
    for (int y = pixelAfter(box.y, m_size.height); y < bottom && left < right; ++y)
        std::fill_n(&m_labels[indexOf(left, y)], right - left, static_cast<Label>(label));
}

void LabelMap::paint(const Mask& mask, int label, const Box& window)
{
    const auto paintBitmap = [&](const RunLengths& bitmap, const Transform& placement) {
        bitmap.forEachStretch([&](auto column, auto top, auto end) {
            fill(intersection(placement(boxOfStretch(column, top, end)), window), label);
        });
    };
    if (mask.bitmap() && mask.placement().keepsBoxesUpright())
        paintBitmap(*mask.bitmap(), mask.placement());
    else
        paintBitmap(rasterised(mask, m_size), {});
}

LabelMap LabelMap::resized(Size size) const
{
    const auto source = [](std::int64_t place, std::int64_t from, std::int64_t to) {
        return static_cast<int>((2 * place + 1) * from / (2 * to));
    };
    LabelMap result(size);
    for (int y = 0; y < size.height; ++y) {
        for (int x = 0; x < size.width; ++x)
            result.set(
                x, y,
                at(source(x, m_size.width, size.width), source(y, m_size.height, size.height)));
    }
    return result;
}

std::map<int, RunLengths> LabelMap::regions() const
{
    std::map<int, RunLengthsBuilder> builders;
    for (int x = 0; x < m_size.width; ++x) {
        for (int top = 0, end = 0; top < m_size.height; top = end) {
            while (end < m_size.height && at(x, end) == at(x, top))
                ++end;
            if (at(x, top) != ignored)
                builders.try_emplace(at(x, top), m_size)
                    .first->second.add(std::int64_t{x} * m_size.height + top, end - top);
        }
    }
    std::map<int, RunLengths> all;
    for (auto& [label, builder] : builders)
        all.emplace(label, builder.finish());
    return all;
}

std::map<int, std::int64_t> LabelMap::areas() const
{
    std::map<int, std::int64_t> all;
    for (auto start = m_labels.begin(), end = start; start != m_labels.end(); start = end) {
        end =
            std::find_if(start, m_labels.end(), [&start](Label other) { return other != *start; });
        all[*start] += end - start;
    }
    all.erase(ignored);
    return all;
}

} // namespace headroom
