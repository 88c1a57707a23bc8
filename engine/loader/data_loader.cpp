#include "engine/loader/data_loader.h"

namespace headroom {

void DataLoader::configure(int threads, int depth, Bytes cache)
{
    stopPrefetching();
    m_threads = threads;
    m_depth = depth;
    m_cache.setLimit(cache);
}

BatchStats DataLoader::statsOf(std::int64_t first, std::int64_t count) const
{
    BatchStats stats;
    for (std::int64_t position = first; position < first + count; ++position)
        stats.add(m_sampler.targetAt(position));
    return stats;
}

Sample DataLoader::take(std::int64_t position)
{
    if (!m_prefetcher || position != m_next)
        m_prefetcher.emplace([this](std::int64_t at) { return m_sampler.sampleAt(at, m_cache); },
                             position, m_threads, m_depth);
    m_next = position + 1;
    return m_prefetcher->take();
}

} // namespace headroom
