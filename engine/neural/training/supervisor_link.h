#pragma once

#include "engine/core/stopwatch.h"
#include "engine/jobs/control.h"
#include "engine/jobs/events.h"

namespace headroom {

/// A trainer's line to whoever supervises it.
class SupervisorLink {
public:
    SupervisorLink(EventSink sink, ControlSource control)
        : m_sink(std::move(sink)), m_control(std::move(control))
    {
    }

    void emit(const Event& event) const { m_sink(event); }
    Control control() const { return m_control(); }
    bool stopRequested() const { return control().stop; }
    /// Has the supervisor pause the run or end its pause, and waits until it has.
    void requestPause(bool paused);
    /// Says that the work goes on. Cheap enough to call for each image.
    void pulse();

    /// Reports the pause, and waits for as long as `condition` holds and the run is not stopped.
    void holdWhile(const PauseEvent& pause, const std::function<bool()>& condition);

    /// Runs `write`. While the disk is full, pauses the run and tries again. False if the run was
    /// stopped before there was room. `bytes` is roughly what has to be free in `folder`.
    bool writeOrWaitForSpace(std::int64_t step, const Path& folder, Bytes bytes,
                             const std::function<void()>& write);

private:
    EventSink m_sink;
    ControlSource m_control;
    Stopwatch m_sincePulse;
};

} // namespace headroom
