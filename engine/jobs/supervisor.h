#pragma once

#include "engine/jobs/events.h"
#include "engine/jobs/job.h"

#include <functional>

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

/// Runs `job` in a new `headroom-worker`, passes on its events and returns when it has ended.
///
/// Once `stopRequested` is true, the worker is asked to stop, and is waited for. The worker's
/// error is thrown, and its death or hang as `WorkerLost`. If `sink` throws, the worker is killed.
void runInWorker(const Job& job, const EventSink& sink, const std::function<bool()>& stopRequested,
                 SilenceLimit silence = {});

/// The events of one kind that a short job answers with.
template <typename Answer>
std::vector<Answer> askWorker(const Job& job)
{
    std::vector<Answer> answers;
    const auto collect = [&answers](const Event& event) {
        if (const auto* answer = std::get_if<Answer>(&event))
            answers.push_back(*answer);
    };
    runInWorker(job, collect, [] { return false; }, {.expectedSeconds = 10});
    return answers;
}

} // namespace headroom
