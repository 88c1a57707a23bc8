#pragma once

#include "engine/loader/prefetcher.h"
#include "engine/loader/sampler.h"

#include <optional>

namespace headroom {

/// A run's samples by position, made ahead on the guess that the next in line will be wanted.
class DataLoader {
public:
    /// See `Sampler`.
    DataLoader(const Dataset& dataset, const Settings& settings, Schedule::Point from)
        : m_sampler(dataset, settings, from)
    {
    }

    const Sampler& sampler() const { return m_sampler; }
    ImageCache& cache() { return m_cache; }

    void configure(int threads, int depth, Bytes cache);
    /// From the labels alone.
    BatchStats statsOf(std::int64_t first, std::int64_t count) const;
    Sample take(std::int64_t position);
    /// Ends the threads and drops what they had made, until the next `take`.
    void stopPrefetching() { m_prefetcher.reset(); }

private:
    Sampler m_sampler;
    ImageCache m_cache;
    int m_threads = 1;
    int m_depth = 1;
    std::int64_t m_next = 0;
    /// Last, so that its threads end before the rest goes.
    std::optional<Prefetcher<Sample>> m_prefetcher;
};

} // namespace headroom
