#pragma once

#include "engine/core/monitor.h"
#include "engine/jobs/history.h"
#include "engine/options/option.h"
#include "engine/options/settings.h"

// A project's runs, as things to look at and to tidy away.
namespace headroom {

struct RunRecord {
    Path folder;
    Settings settings; ///< As they were asked for, with its adjustments.
    History history;
    Bytes bytes = 0;
    bool isLive = false;
    bool hasLastCheckpoint = false;
    std::optional<Path> weights; ///< What it predicts with, if it has a checkpoint.
    std::string modelReason;     ///< See `RunOrigin`.

    /// "finished", "stopped", "failed", "training" or "interrupted".
    std::string status() const;
    bool canResume() const;
};

RunRecord readRun(const Path& run);
/// Oldest first. One that cannot be read is a notice.
std::vector<RunRecord> listRuns(const Path& project, const Monitor& monitor);
/// The folders of those with a checkpoint, newest first. Reads no log.
std::vector<Path> trainedRuns(const Path& project);

enum class Pruning { KeepBest, Everything };
/// Deletes the last checkpoint, after which the run predicts as before but cannot be resumed, or
/// all of the run's own files. The last takes the place of a best one that is damaged. Refuses a
/// live run. Returns the bytes that were freed.
Bytes pruneRun(const Path& run, Pruning pruning, const Monitor& monitor = {});

/// Whether it has lost the checkpoint that it would resume from.
bool wasPruned(const Path& run);
/// The image size or tile that the run was given after it had started, if any.
Overrides sizeAdjustmentsOf(const Path& run);

/// Where a project's training stands, for a window that has just opened it.
struct TrainingOverview {
    std::optional<RunRecord> latestRun;
    Settings settings; ///< See `latestSettings`.
    std::vector<Settings> queue;
};

/// Those of the latest run, else the project's `settings.yaml`, else the defaults. A file that
/// cannot be read is a notice.
Settings latestSettings(const Path& project, const Monitor& monitor);

/// A run or settings file that cannot be read is a notice: it must not keep the project shut.
TrainingOverview trainingOverview(const Path& project, const Monitor& monitor);
/// For a new run. It is created, so that no other program chooses it too.
Path reserveRunFolder(const Path& project);

} // namespace headroom
