#include "engine/allocator/page_pool.h"

#include <algorithm>
#include <utility>

namespace headroom {
namespace {

constexpr Bytes regionSize = gibibyte;
/// Smaller blocks that need no new pages are too many to ask the system about each.
constexpr Bytes leastCheckedSize = mebibyte / 4;

Bytes wholePages(Bytes size)
{
    return (std::max<Bytes>(size, 1) + pageSize - 1) / pageSize * pageSize;
}

} // namespace

PagePool::~PagePool()
{
    std::ranges::for_each(m_regions, unreservePages);
}

void* PagePool::allocate(Bytes size)
{
    const std::scoped_lock lock(m_mutex);
    const Bytes length = wholePages(size);
    Pages block = m_warm.bestFit(length);
    Bytes mostWarm = std::max<Bytes>(m_mostInUse - m_inUse - length, 0);
    if (m_limit && (block.empty() || length >= leastCheckedSize))
        mostWarm = std::min(mostWarm, *m_limit - (residentBytes() - m_warm.total()) - length);
    if (block.empty() && mostWarm >= 0)
        block = findFree(length);
    if (block.empty() || mostWarm < 0)
        return nullptr;

    const bool resident = m_warm.remove(block) == length;
    keepWarm(mostWarm);
    if (!resident && !commitPages(block)) {
        decommitPages(block);
        return nullptr;
    }
    m_free.remove(block);
    m_blocks.emplace(block.data(), size);
    m_mostInUse = std::max(m_mostInUse, m_inUse += length);
    m_peak = std::max(m_peak, m_allocated += size);
    return block.data();
}

void PagePool::free(void* block)
{
    if (!block)
        return;
    const std::scoped_lock lock(m_mutex);
    const Bytes size = m_blocks.extract(block).mapped();
    const Pages pages(static_cast<std::byte*>(block), static_cast<std::size_t>(wholePages(size)));
    m_free.add(pages);
    m_warm.add(pages);
    m_inUse -= std::ssize(pages);
    m_allocated -= size;
}

void PagePool::setProcessLimit(std::optional<Bytes> limit)
{
    const std::scoped_lock lock(m_mutex);
    m_limit = limit;
}

void PagePool::trim()
{
    const std::scoped_lock lock(m_mutex);
    keepWarm(0);
    m_mostInUse = m_inUse;
}

Bytes PagePool::resident() const
{
    const std::scoped_lock lock(m_mutex);
    return m_inUse + m_warm.total();
}

Bytes PagePool::allocated() const
{
    const std::scoped_lock lock(m_mutex);
    return m_allocated;
}

Bytes PagePool::takePeak()
{
    const std::scoped_lock lock(m_mutex);
    return std::exchange(m_peak, m_allocated);
}

Pages PagePool::findFree(Bytes size)
{
    for (const Bytes wanted : {std::max(size, regionSize), size}) {
        if (!m_free.bestFit(size).empty())
            break;
        // The spare page keeps regions apart, since Windows cannot commit across two.
        if (const Pages region = reservePages(wanted + pageSize); !region.empty())
            m_free.add(m_regions.emplace_back(region).first(static_cast<std::size_t>(wanted)));
    }
    return m_free.bestFit(size);
}

void PagePool::keepWarm(Bytes most)
{
    while (m_warm.total() > most) {
        const Pages pages = m_warm.top(wholePages(m_warm.total() - most));
        decommitPages(pages);
        m_warm.remove(pages);
    }
}

} // namespace headroom
