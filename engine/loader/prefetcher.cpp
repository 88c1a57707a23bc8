#include "engine/loader/prefetcher.h"

namespace headroom {

Prefetcher::Prefetcher(Source source, std::int64_t firstPosition, int threads, int depth)
    : m_source(std::move(source)),
      m_nextPosition(firstPosition),
      m_depth(static_cast<std::size_t>(depth))
{
    for (int index = 0; index < threads; ++index)
        m_threads.emplace_back([this](const std::stop_token& stop) { work(stop); });
}

Sample Prefetcher::take()
{
    return takeFuture().get();
}

std::future<Sample> Prefetcher::takeFuture()
{
    std::unique_lock lock(m_mutex);
    m_changed.wait(lock, [this] { return !m_queue.empty(); });
    std::future<Sample> next = std::move(m_queue.front());
    m_queue.pop_front();
    m_changed.notify_all();
    return next;
}

void Prefetcher::work(const std::stop_token& stop)
{
    std::unique_lock lock(m_mutex);
    while (m_changed.wait(lock, stop, [this] { return m_queue.size() < m_depth; }) &&
           !stop.stop_requested()) {
        std::packaged_task<Sample(std::int64_t)> task(m_source);
        const std::int64_t position = m_nextPosition++;
        m_queue.push_back(task.get_future());
        m_changed.notify_all();
        lock.unlock();
        task(position);
        lock.lock();
    }
}

} // namespace headroom
