#pragma once

#include "engine/core/task_thread.h"
#include "engine/neural/stepping/budget_enforcer.h"
#include "engine/neural/training/checkpoint.h"
#include "engine/neural/training/supervisor_link.h"
#include "engine/project/run_folder.h"

namespace headroom {

/// Writes a run's checkpoints, in the order in which they are asked for, and none before all the
/// earlier ones are on disk. Where the plan has room for a copy, it writes on a thread of its own.
///
/// It reports `last` once that is on disk, and pauses the run while the disk is full, both on the
/// caller's thread. A function that returns false was stopped during such a pause.
class Checkpointer {
public:
    /// All must outlive it. `saved` is the position in the run's last checkpoint, or of its start.
    Checkpointer(const RunFolder& run, SupervisorLink& link, BudgetEnforcer& enforcer,
                 const ModelDescription& description, Learner& learner, const TrainingState& saved);

    /// What `last` holds on disk.
    const TrainingState& saved() const { return m_saved; }
    /// What it holds once all is written.
    const TrainingState& latest() const;

    /// Writes `last` before the first step, and does not report it.
    bool writeFirst();
    /// These may return before the file is on disk, but the learner is free to change by then.
    bool writeBest(const TrainingState& position)
    {
        return write(m_run.bestCheckpoint(), position);
    }
    bool writeLast(const TrainingState& position)
    {
        return write(m_run.lastCheckpoint(), position);
    }

    /// Waits until all is on disk, and gives the copy's memory back. Throws what a write threw.
    bool finish();
    /// The same if it would not have to wait, and nothing otherwise.
    void poll();

private:
    struct Pending {
        TrainingState position;
        CheckpointSnapshot snapshot;
        std::vector<Path> files;
        std::future<void> written; ///< Of all the files. Not valid once a write has failed.
    };

    bool write(const Path& file, const TrainingState& position);
    bool writeOrWaitForSpace(const TrainingState& position, const std::function<void()>& work);
    void enqueue(const Path& file);
    bool isPending(const Path& file) const;
    void announce(const TrainingState& position);

    const RunFolder& m_run;
    SupervisorLink& m_link;
    BudgetEnforcer& m_enforcer;
    const ModelDescription& m_description;
    Learner& m_learner;
    Bytes m_bytes;
    TrainingState m_saved;
    std::unique_ptr<Pending> m_pending;
    TaskThread m_thread; ///< Last, so that it has written the snapshot before that goes.
};

} // namespace headroom
