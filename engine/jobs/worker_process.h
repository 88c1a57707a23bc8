#pragma once

#include "engine/core/task_thread.h"
#include "engine/jobs/protocol.h"

#include <functional>
#include <memory>

namespace headroom {

/// How long a worker may say nothing before it is taken to hang.
struct SilenceLimit {
    std::optional<int> seconds; ///< If empty, a generous multiple of the longest silence so far.
    double expectedSeconds = 0; ///< Counts as a silence that has been.
};

/// Where this release's CUDA archive is unpacked, beside the folder of the programs.
Path cudaFolder();
/// The one from that archive, if it is there and so is a card, and else the one beside this
/// program.
Path workerProgram();

/// One `headroom-worker`, which carries out requests in turn for as long as this object lives. Any
/// thread may use it, but only one at a time.
class WorkerProcess {
public:
    WorkerProcess();
    /// Kills it.
    ~WorkerProcess();

    /// Passes on the job's events on the caller's thread, and returns when the job is done.
    /// `control` is asked several times a second.
    ///
    /// The worker's error is thrown, and its death or hang as `WorkerLost`; after either, it is not
    /// running. If `sink` throws, the request is cancelled and the worker can take the next.
    void run(const Job& job, const EventSink& sink, const ControlSource& control,
             SilenceLimit silence = {});

    bool isRunning();
    std::int64_t pid() const { return m_pid; }

private:
    class Pipe;

    void follow(Request& request, const EventSink& sink, const ControlSource& control,
                SilenceLimit silence);
    void onOwnThread(const std::function<void()>& work);

    TaskThread m_thread; ///< A `QProcess` belongs to the thread that made it.
    std::unique_ptr<Pipe> m_pipe;
    std::int64_t m_pid = 0;
    RequestId m_lastId = 0;
};

/// Runs `job` in a worker of its own, which has ended when this returns.
inline void runInWorker(const Job& job, const EventSink& sink, const ControlSource& control,
                        SilenceLimit silence = {})
{
    WorkerProcess().run(job, sink, control, silence);
}

/// The events of one kind that a short job answers with.
template <typename Answer>
std::vector<Answer> askWorker(const Job& job)
{
    std::vector<Answer> answers;
    const auto collect = [&answers](const Event& event) {
        if (const auto* answer = std::get_if<Answer>(&event))
            answers.push_back(*answer);
    };
    runInWorker(job, collect, [] { return Control(); }, {.expectedSeconds = 10});
    return answers;
}

} // namespace headroom
