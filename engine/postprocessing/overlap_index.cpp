#include "engine/postprocessing/overlap_index.h"

#include <map>

namespace headroom {
namespace {

constexpr std::size_t boxesPerStrip = 256;
/// A search takes a slightly lower IoU, so that its rounding cannot cost a box at the very limit.
constexpr double leniency = 0.999;

/// Other boxes overlap nothing, and a NaN cannot be sorted.
bool hasExtent(const Box& box)
{
    return box.width > 0 && box.height > 0 && std::isfinite(box.right()) &&
           std::isfinite(box.bottom());
}

/// Where another box can start along one axis. The IoU of two boxes is at most that of their
/// extents along it.
std::pair<double, double> reachOf(double start, double length, double iou)
{
    return {start - (iou > 0 ? (1 / iou - 1) * length : HUGE_VAL), start + (1 - iou) * length};
}

} // namespace

OverlapIndex::OverlapIndex(std::span<const Detection> ranked, double maxIou)
    : m_ranked(ranked), m_maxIou(maxIou)
{
    std::map<int, std::vector<Entry>> byLabel;
    for (std::size_t place = 0; place < ranked.size(); ++place) {
        if (const Box& box = ranked[place].shape.box; hasExtent(box))
            byLabel[ranked[place].label].push_back(
                {box.x, box.y, box.right(), box.bottom(), place});
    }
    for (auto& [label, entries] : byLabel) {
        std::ranges::sort(entries, {}, &Entry::top);
        for (std::span rest(entries); !rest.empty();) {
            const std::span own = rest.first(std::min(rest.size(), boxesPerStrip));
            m_strips.push_back({label, own.front().top, own.back().top, {own.begin(), own.end()}});
            std::ranges::sort(m_strips.back().entries, {}, &Entry::left);
            rest = rest.subspan(own.size());
        }
    }
}

std::span<std::size_t> OverlapIndex::overlapsFrom(std::size_t place)
{
    const Detection& own = m_ranked[place];
    if (!hasExtent(own.shape.box))
        return {};
    m_found.clear();
    const auto [leastTop, mostTop] =
        reachOf(own.shape.box.y, own.shape.box.height, leniency * m_maxIou);
    const auto endOf = [](const Strip& strip) { return std::pair(strip.label, strip.lastTop); };
    for (auto strip = std::ranges::lower_bound(m_strips, std::pair(own.label, leastTop), {}, endOf);
         strip != m_strips.end() && strip->label == own.label && strip->firstTop <= mostTop;
         ++strip)
        search(*strip, place);
    std::erase_if(m_found, [&](std::size_t other) {
        return other < place ||
               !(intersectionOverUnion(own.shape.box, m_ranked[other].shape.box) > m_maxIou);
    });
    return m_found;
}

void OverlapIndex::search(const Strip& strip, std::size_t place)
{
    const Box box = m_ranked[place].shape.box;
    const double iou = leniency * m_maxIou;
    const auto [leastLeft, mostLeft] = reachOf(box.x, box.width, iou);
    // This loop is most of the work, so it only rules boxes out, with no division and one branch.
    // Two negative sides must not make an area.
    for (auto other = std::ranges::lower_bound(strip.entries, leastLeft, {}, &Entry::left);
         other != strip.entries.end() && other->left <= mostLeft; ++other) {
        const double width = std::min(box.right(), other->right) - std::max(box.x, other->left);
        const double height = std::min(box.bottom(), other->bottom) - std::max(box.y, other->top);
        const double areas =
            box.area() + (other->right - other->left) * (other->bottom - other->top);
        if (std::abs(width) * height * (1 + iou) > iou * areas)
            m_found.push_back(other->place);
    }
}

} // namespace headroom
