#include "engine/commands/runs/runs.h"

#include "engine/commands/runs/checkpoints.h"
#include "engine/commands/runs/run_queue.h"
#include "engine/dataset/problem.h"
#include "engine/options/config_file.h"
#include "engine/project/project.h"
#include "engine/project/run_folder.h"
#include "engine/system/file_lock.h"

namespace headroom {
namespace {

Bytes bytesIn(const Path& folder)
{
    Bytes bytes = 0;
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
        const std::uintmax_t size = entry.file_size(ignored);
        bytes += ignored ? 0 : static_cast<Bytes>(size);
    }
    return bytes;
}

} // namespace

std::string RunRecord::status() const
{
    if (isLive)
        return "training";
    return history.end ? nameOf(history.end->status) : "interrupted";
}

bool RunRecord::canResume() const
{
    return !isLive && status() != "finished" && (hasLastCheckpoint || !weights);
}

RunRecord readRun(const Path& run)
{
    const RunFolder folder = RunFolder::open(run);
    const std::vector<Path> checkpoints = folder.checkpoints();
    return {folder.path(),
            adjusted(folder.settings(), folder.adjustments()),
            History::read(folder.eventsFile()),
            bytesIn(run),
            fs::exists(folder.supervisorLock()) && !FileLock::acquire(folder.supervisorLock()),
            fs::exists(folder.lastCheckpoint()),
            checkpoints.empty() ? std::nullopt : std::optional(checkpoints.front()),
            folder.origin().modelReason};
}

std::vector<RunRecord> listRuns(const Path& project, const Monitor& monitor)
{
    std::vector<RunRecord> records;
    const std::vector<Problem> problems = forEachReporting(
        RunFolder::runsOf(Project::open(project).folder()), "Reading runs", monitor,
        Problem::Kind::Other, [&](const Path& run) { records.push_back(readRun(run)); });
    for (const Problem& problem : problems)
        monitor.notice(badInput(problem.message, problem.file).what());
    return records;
}

std::vector<Path> trainedRuns(const Path& project)
{
    std::vector<Path> runs = RunFolder::runsOf(project);
    std::erase_if(runs, [](const Path& run) {
        try {
            return RunFolder::at(run).checkpoints().empty();
        } catch (const Error&) {
            return true;
        }
    });
    std::ranges::reverse(runs);
    return runs;
}

Bytes pruneRun(const Path& run, Pruning pruning, const Monitor& monitor)
{
    const RunFolder folder = RunFolder::at(run);
    const Bytes before = bytesIn(run);
    std::optional<FileLock> lock = FileLock::acquire(folder.supervisorLock());
    if (!lock)
        throw badInput("this run is being trained", run, "stop it first");
    if (pruning == Pruning::KeepBest)
        keepOneCheckpoint(folder, monitor);
    lock.reset(); // Its file would keep the folder.
    if (pruning == Pruning::Everything)
        folder.discard();
    return before - bytesIn(run);
}

Overrides sizeAdjustmentsOf(const Path& run)
{
    Overrides changes = RunFolder::at(run).adjustments();
    std::erase_if(changes, [](const auto& change) {
        return change.first != "size" && change.first != "tile";
    });
    return changes;
}

bool wasPruned(const Path& run)
{
    std::error_code unknown;
    return fs::exists(RunFolder::at(run).bestCheckpoint(), unknown) &&
           !fs::exists(RunFolder::at(run).lastCheckpoint(), unknown);
}

Settings latestSettings(const Path& project, const Monitor& monitor)
{
    try {
        if (const std::vector<Path> runs = RunFolder::runsOf(project); !runs.empty()) {
            const RunFolder latest = RunFolder::open(runs.back());
            Overrides changes = sizeAdjustmentsOf(runs.back());
            if (!latest.origin().modelReason.empty())
                changes["model"] = "auto";
            // To go on from a run is a choice for one run, and suits no other model.
            if (RunFolder::isRun(latest.origin().initialWeights.value_or(Path()).parent_path()))
                changes["weights"] = "auto";
            return withOverrides(latest.settings(), changes);
        }
        if (const Path file = project / "settings.yaml"; fs::exists(file))
            return readConfig(file);
    } catch (const Error& error) {
        monitor.notice(error.what());
    }
    return {};
}

TrainingOverview trainingOverview(const Path& project, const Monitor& monitor)
{
    try {
        const std::vector<Path> runs = RunFolder::runsOf(project);
        return {runs.empty() ? std::nullopt : std::optional(readRun(runs.back())),
                latestSettings(project, monitor), readQueue(project, monitor)};
    } catch (const Error& error) {
        monitor.notice(error.what());
        return {};
    }
}

Path reserveRunFolder(const Path& project)
{
    // What is no project gets no folder; training then says so.
    const Path folder = fs::is_directory(project) ? project : project.parent_path();
    return Project::existsAt(folder) ? RunFolder::reserveNextRunOf(folder)
                                     : folder / "runs" / "run-1";
}

} // namespace headroom
