#pragma once

#include "engine/core/files.h"
#include "engine/dataset/dataset.h"
#include "engine/options/adjustments.h"

#include <optional>
#include <vector>

namespace headroom {

/// The files of one training run. Once it has a checkpoint, it needs only its images to resume.
class RunFolder {
public:
    static bool isRun(const Path& folder);
    /// Throws unless a new run may go into `folder` without overwriting anything.
    static void requireVacant(const Path& folder);

    /// `initialWeights` is the file that `settings.weights` came to mean, if any.
    static RunFolder create(const Path& folder, const Settings& settings, const Dataset& dataset,
                            const Path& project, const std::optional<Path>& initialWeights);
    static RunFolder open(const Path& folder);

    /// The runs in a project's `runs` folder, oldest first.
    static std::vector<Path> runsOf(const Path& project);
    static Path nextRunOf(const Path& project);

    /// Deletes the run's own files, and its folder if that leaves it empty.
    void discard() const;
    /// Into a new folder of `project`. `dataset` is this run's, with its images where they are now.
    void copyTo(const Path& folder, const Dataset& dataset, const Path& project) const;

    const Path& path() const { return m_path; }
    const std::optional<Path>& initialWeights() const { return m_initialWeights; }
    /// As the run was started.
    Settings settings() const;
    Settings adjustedSettings() const { return adjusted(settings(), adjustments()); }
    /// What `adjust` and `resume` have set since.
    Overrides adjustments() const;
    void addAdjustments(Overrides changes) const;
    Dataset dataset() const;

    /// `dataset` is this run's, with its images where they are now.
    void relink(const Dataset& dataset, const Path& project) const;

    /// The best checkpoint, or else the last, if there is any.
    std::optional<Path> weights() const;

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

    /// The worker waits for as long as this file is there.
    Path pauseRequest() const { return m_path / "pause.request"; }

private:
    std::vector<Path> files() const;
    RunFolder(Path path, std::optional<Path> initialWeights);

    Path m_path;
    std::optional<Path> m_initialWeights;
};

} // namespace headroom
