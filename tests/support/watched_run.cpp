#include "tests/support/watched_run.h"

#include "engine/system/control_group.h"

#include <format>

namespace headroom::test {

int workerOf(const Path& run)
{
    const std::vector<Json> workers = loggedEvents(run, "worker");
    return workers.empty() ? 0 : workers.back().at("pid").get<int>();
}

Bytes residentBytesOf(int process)
{
    return 1024 * kernelTableEntry(std::format("/proc/{}/status", process), "VmRSS:");
}

WatchedRun trainWatched(const Path& project, const Path& run, const Words& settings)
{
    Cli program(Words{"train", project, "--run", run} + settings);
    Bytes peak = 0;
    if (program.waitUntil([&] { return workerOf(run) != 0; })) {
        // The kernel keeps the highest value, and drops the line when the process ends.
        const Path status = std::format("/proc/{}/status", workerOf(run));
        while (const Bytes now = 1024 * kernelTableEntry(status, "VmHWM:")) {
            peak = std::max(peak, now);
            program.isRunningAfter(std::chrono::milliseconds(10));
        }
    }
    return {program.finish(), peak};
}

} // namespace headroom::test
