#include "engine/neural/training/supervisor_link.h"

#include <format>
#include <thread>
#include <utility>

namespace headroom {

using namespace std::chrono_literals;

void SupervisorLink::pulse()
{
    if (m_sincePulse.seconds() < 0.25)
        return;
    m_sincePulse.restart();
    emit(PulseEvent{});
}

void SupervisorLink::requestPause(bool paused)
{
    // Again and again, since the user may undo the request before its answer has arrived.
    while (control().paused != paused && !stopRequested()) {
        emit(PauseRequestEvent{paused});
        std::this_thread::sleep_for(100ms);
    }
}

void SupervisorLink::holdWhile(const PauseEvent& pause, const std::function<bool()>& condition)
{
    emit(pause);
    while (condition() && !stopRequested()) {
        pulse();
        std::this_thread::sleep_for(100ms);
    }
}

bool SupervisorLink::writeOrWaitForSpace(std::int64_t step, const Path& folder, Bytes bytes,
                                         const std::function<void()>& write)
{
    for (bool paused = false;;) {
        try {
            write();
            if (paused)
                emit(NoticeEvent{"There is room on the disk again, and the run continues."});
            return true;
        } catch (const Error& error) {
            if (error.kind() != Error::Kind::DiskFull)
                throw;
            if (!std::exchange(paused, true))
                emit(PauseEvent{
                    step,
                    std::format("The disk of {} is full, so the run is paused. It continues "
                                "automatically once {} are free, and its last checkpoint is safe.",
                                toUtf8(folder), formatBytes(bytes))});
        }
        // A quota does not show in the free space, so that alone cannot tell when to try again.
        std::error_code unknown;
        for (const Stopwatch waited;
             waited.seconds() < 2 || std::cmp_less(fs::space(folder, unknown).available, bytes);) {
            if (stopRequested())
                return false;
            pulse();
            std::this_thread::sleep_for(100ms);
        }
    }
}

} // namespace headroom
