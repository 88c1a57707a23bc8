#pragma once

#include "engine/jobs/events.h"

#include <fstream>

namespace headroom {

/// Appends to a run's `events.jsonl`. Its caller holds the run's worker lock.
class EventLog {
public:
    /// Cuts off a last line that a crash left unfinished.
    explicit EventLog(Path file);

    /// Does not throw: a log that cannot be written is no reason to end a run.
    void append(const Event& event);

private:
    void open();

    Path m_file;
    std::ofstream m_output;
};

/// Passes on every event of a log, oldest first. A missing log has none.
void replayEvents(const Path& file, const EventSink& sink);

} // namespace headroom
