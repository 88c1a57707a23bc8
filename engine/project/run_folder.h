#pragma once

#include "engine/dataset/dataset.h"
#include "engine/options/adjustments.h"
#include "engine/system/files.h"

#include <optional>
#include <vector>

namespace headroom {

/// Where a run comes from, and what was settled when it started.
struct RunOrigin {
    Path project;
    std::string projectId;              ///< Empty in a run of an earlier release.
    std::optional<Path> initialWeights; ///< The file that the setting `weights` came to mean.
    /// What the classes of those weights are called by now, if they are an earlier run's.
    std::vector<std::string> initialClasses;
    Overrides resolved;      ///< What `auto` came to, where that depends on the labels.
    std::string modelReason; ///< Why `auto` took its model, if it was left to.
};

/// The files of one training run. Once it has a checkpoint, it needs only its images to resume.
class RunFolder {
public:
    static bool isRun(const Path& folder);
    /// Throws unless a new run may go into `folder` without overwriting anything.
    static void requireVacant(const Path& folder);

    static RunFolder create(const Path& folder, const Settings& settings, const Dataset& dataset,
                            const RunOrigin& origin = {});
    static RunFolder open(const Path& folder);
    /// Reads nothing, so it serves to copy or delete a damaged run. It has no origin.
    static RunFolder at(const Path& folder);

    /// The runs in a project's `runs` folder, oldest first.
    static std::vector<Path> runsOf(const Path& project);
    /// Creates the folder, so that no other program chooses it too.
    static Path reserveNextRunOf(const Path& project);

    /// Deletes the run's own files, and its folder if that leaves it empty.
    void discard() const;
    /// Copies the run's own files as they are.
    RunFolder copyTo(const Path& folder) const;

    const Path& path() const { return m_path; }
    const RunOrigin& origin() const { return m_origin; }
    /// As they were asked for.
    Settings settings() const;
    /// As they hold, with `adjustments` or else with the run's own.
    Settings adjustedSettings(const Overrides& adjustments) const;
    Settings adjustedSettings() const { return adjustedSettings(adjustments()); }
    /// What `adjust` and `resume` have set since.
    Overrides adjustments() const;
    void addAdjustments(Overrides changes) const;
    Dataset dataset() const;
    std::vector<ObjectClass> classes() const;

    /// `dataset` is this run's, with its images where they are now.
    void relink(const Dataset& dataset, const Path& project) const;

    /// Those that are there of the best checkpoint and the last, in that order.
    std::vector<Path> checkpoints() const;

    Path planFile() const { return m_path / "plan.json"; }
    Path eventsFile() const { return m_path / "events.jsonl"; }
    Path lastCheckpoint() const { return m_path / "last.safetensors"; }
    Path bestCheckpoint() const { return m_path / "best.safetensors"; }

    /// Held by the program that supervises the run.
    Path supervisorLock() const { return m_path / "supervisor.lock"; }
    /// Held by the worker, which outlives a killed supervisor for as long as it takes to save.
    Path workerLock() const { return m_path / "worker.lock"; }
    /// Another program creates this file to ask the supervisor for a stop.
    Path stopRequest() const { return m_path / "stop.request"; }

    /// The supervisor keeps the run paused for as long as this file is there.
    Path pauseRequest() const { return m_path / "pause.request"; }

    void setPaused(bool paused) const;

private:
    std::vector<Path> files() const;
    RunFolder(Path path, RunOrigin origin);

    Path m_path;
    RunOrigin m_origin;
};

} // namespace headroom
