#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <thread>

namespace headroom {

/// One lasting thread that runs tasks in turn, so that what libraries keep per thread is kept.
class TaskThread {
public:
    TaskThread();

    /// The future rethrows what the task threw.
    std::future<void> submit(std::packaged_task<void()> task);

private:
    void work(const std::stop_token& stop);

    std::mutex m_mutex;
    std::condition_variable_any m_changed;
    std::deque<std::packaged_task<void()>> m_tasks;
    std::jthread m_thread; ///< Last, so that it ends before the rest goes.
};

} // namespace headroom
