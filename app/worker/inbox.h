#pragma once

#include "engine/jobs/protocol.h"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>

namespace headroom {

/// The requests that have arrived, each with its latest control. One thread adds to it while
/// another works on the oldest.
class Inbox {
public:
    void add(Request request);
    /// No more will come, and the request in hand is to stop. Safe in a signal handler.
    void close() { m_closed = true; }

    /// Waits for the oldest request. Empty once the inbox is closed and has none.
    std::optional<Request> next();
    /// Of the request that `next` gave last.
    Control control() const;

private:
    mutable std::mutex m_mutex;
    std::condition_variable m_added;
    std::deque<Request> m_waiting;
    RequestId m_current = 0;
    Control m_control;
    std::atomic<bool> m_closed = false;
};

} // namespace headroom
