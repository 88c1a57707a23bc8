#include "engine/allocator/address_ranges.h"

#include <algorithm>
#include <limits>

namespace headroom {

void AddressRanges::add(Pages range)
{
    m_total += std::ssize(range);
    std::byte* end = range.data() + range.size();
    if (const auto next = m_ends.extract(end))
        end = next.mapped();
    const auto above = m_ends.lower_bound(range.data());
    if (above != m_ends.begin() && std::prev(above)->second == range.data())
        std::prev(above)->second = end;
    else
        m_ends.emplace_hint(above, range.data(), end);
}

Bytes AddressRanges::remove(Pages range)
{
    std::byte* const first = range.data();
    std::byte* const last = first + range.size();
    auto extent = m_ends.lower_bound(first);
    if (extent != m_ends.begin() && std::prev(extent)->second > first)
        --extent;

    Bytes removed = 0;
    while (extent != m_ends.end() && extent->first < last) {
        const auto [begin, end] = *extent;
        removed += std::min(end, last) - std::max(begin, first);
        extent = m_ends.erase(extent);
        if (begin < first)
            m_ends.emplace(begin, first);
        if (end > last)
            m_ends.emplace(last, end);
    }
    m_total -= removed;
    return removed;
}

Pages AddressRanges::bestFit(Bytes size) const
{
    Pages best;
    Bytes bestSize = std::numeric_limits<Bytes>::max();
    for (const auto& [begin, end] : m_ends) {
        if (end - begin >= size && end - begin < bestSize) {
            best = {begin, begin + size};
            bestSize = end - begin;
        }
    }
    return best;
}

Pages AddressRanges::top(Bytes size) const
{
    const auto& [begin, end] = *m_ends.rbegin();
    return {end - std::min<Bytes>(size, end - begin), end};
}

} // namespace headroom
