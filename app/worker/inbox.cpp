#include "app/worker/inbox.h"

#include <algorithm>

namespace headroom {

void Inbox::add(Request request)
{
    const std::scoped_lock lock(m_mutex);
    if (request.job)
        m_waiting.push_back(std::move(request));
    else if (request.id == m_current)
        m_control = std::move(request.control);
    else if (const auto earlier = std::ranges::find(m_waiting, request.id, &Request::id);
             earlier != m_waiting.end())
        earlier->control = std::move(request.control);
    m_added.notify_one();
}

std::optional<Request> Inbox::next()
{
    std::unique_lock lock(m_mutex);
    // A signal handler cannot notify.
    while (m_waiting.empty() && !m_closed)
        m_added.wait_for(lock, std::chrono::milliseconds(200));
    if (m_waiting.empty())
        return std::nullopt;
    Request request = std::move(m_waiting.front());
    m_waiting.pop_front();
    m_current = request.id;
    m_control = request.control;
    return request;
}

Control Inbox::control() const
{
    const std::scoped_lock lock(m_mutex);
    Control now = m_control;
    now.stop = now.stop || m_closed;
    return now;
}

} // namespace headroom
