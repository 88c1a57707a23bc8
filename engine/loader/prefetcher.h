#pragma once

#include "engine/loader/sample.h"

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <thread>

namespace headroom {

/// Makes samples ahead on its own threads, and hands them out in the order of their positions.
class Prefetcher {
public:
    using Source = std::function<Sample(std::int64_t position)>;

    /// Never holds more than `depth` samples, finished or not.
    Prefetcher(Source source, std::int64_t firstPosition, int threads, int depth);

    /// Blocks for the next sample. Rethrows what the source threw for it.
    Sample take();

private:
    void work(const std::stop_token& stop);
    std::future<Sample> takeFuture();

    Source m_source;
    std::int64_t m_nextPosition;
    std::size_t m_depth;
    std::mutex m_mutex;
    std::condition_variable_any m_changed;
    std::deque<std::future<Sample>> m_queue;
    std::vector<std::jthread> m_threads; ///< Last, so that they end before the rest goes.
};

} // namespace headroom
