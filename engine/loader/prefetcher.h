#pragma once

#include <algorithm>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <future>
#include <limits>
#include <mutex>
#include <thread>
#include <vector>

namespace headroom {

/// Makes items ahead on its own threads, and hands them out in the order of their positions.
template <typename Item>
class Prefetcher {
public:
    using Source = std::function<Item(std::int64_t position)>;

    /// Makes those from `first` to before `end`, and never holds more than `depth` of them,
    /// finished or not. With a depth of 0, `take` makes each one itself.
    Prefetcher(Source source, std::int64_t first, int threads, int depth,
               std::int64_t end = std::numeric_limits<std::int64_t>::max())
        : m_source(std::move(source)), m_next(first), m_end(end), m_depth(depth)
    {
        for (int index = 0; index < std::min(threads, depth); ++index)
            m_threads.emplace_back([this](const std::stop_token& stop) { work(stop); });
    }

    /// Blocks for the next item, of which there must be one. Rethrows what the source threw for it.
    Item take() { return m_threads.empty() ? m_source(m_next++) : takeFuture().get(); }

private:
    std::future<Item> takeFuture()
    {
        std::unique_lock lock(m_mutex);
        m_changed.wait(lock, [this] { return !m_queue.empty(); });
        std::future<Item> next = std::move(m_queue.front());
        m_queue.pop_front();
        m_changed.notify_all();
        return next;
    }

    void work(const std::stop_token& stop)
    {
        std::unique_lock lock(m_mutex);
        while (m_changed.wait(lock, stop, [this] { return std::ssize(m_queue) < m_depth; }) &&
               !stop.stop_requested() && m_next < m_end) {
            std::packaged_task<Item(std::int64_t)> task(m_source);
            const std::int64_t position = m_next++;
            m_queue.push_back(task.get_future());
            m_changed.notify_all();
            lock.unlock();
            task(position);
            lock.lock();
        }
    }

    Source m_source;
    std::int64_t m_next;
    std::int64_t m_end;
    int m_depth;
    std::mutex m_mutex;
    std::condition_variable_any m_changed;
    std::deque<std::future<Item>> m_queue;
    std::vector<std::jthread> m_threads; ///< Last, so that they end before the rest goes.
};

} // namespace headroom
