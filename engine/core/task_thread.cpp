#include "engine/core/task_thread.h"

namespace headroom {

TaskThread::TaskThread() : m_thread([this](const std::stop_token& stop) { work(stop); }) {}

std::future<void> TaskThread::submit(std::packaged_task<void()> task)
{
    const std::scoped_lock lock(m_mutex);
    m_changed.notify_one();
    return m_tasks.emplace_back(std::move(task)).get_future();
}

void TaskThread::work(const std::stop_token& stop)
{
    std::unique_lock lock(m_mutex);
    while (m_changed.wait(lock, stop, [this] { return !m_tasks.empty(); })) {
        std::packaged_task<void()> task = std::move(m_tasks.front());
        m_tasks.pop_front();
        lock.unlock();
        task();
        lock.lock();
    }
}

} // namespace headroom
