#pragma once

#include "engine/core/stopwatch.h"
#include "engine/jobs/events.h"

namespace headroom {

/// A trainer's line to whoever supervises it.
class SupervisorLink {
public:
    SupervisorLink(EventSink sink, std::function<bool()> stopRequested)
        : m_sink(std::move(sink)), m_stopRequested(std::move(stopRequested))
    {
    }

    void emit(const Event& event) const { m_sink(event); }
    bool stopRequested() const { return m_stopRequested(); }
    /// Says that the work goes on. Cheap enough to call for each image.
    void pulse();

    /// Reports the pause, and waits for as long as `condition` holds and the run is not stopped.
    void holdWhile(const PauseEvent& pause, const std::function<bool()>& condition);

    /// Runs `write`. While the disk is full, pauses the run and tries again. False if the run was
    /// stopped before there was room. `bytes` is roughly what has to be free in `folder`.
    bool persist(std::int64_t step, const Path& folder, Bytes bytes,
                 const std::function<void()>& write);

private:
    EventSink m_sink;
    std::function<bool()> m_stopRequested;
    Stopwatch m_sincePulse;
};

} // namespace headroom
