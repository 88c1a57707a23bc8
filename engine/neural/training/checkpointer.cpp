#include "engine/neural/training/checkpointer.h"

namespace headroom {

Checkpointer::Checkpointer(const RunFolder& run, SupervisorLink& link, BudgetEnforcer& enforcer,
                           const ModelDescription& description, Learner& learner,
                           const TrainingState& saved)
    : m_run(run),
      m_link(link),
      m_enforcer(enforcer),
      m_description(description),
      m_learner(learner),
      m_bytes(checkpointBytes(learner)),
      m_saved(saved)
{
}

const TrainingState& Checkpointer::latest() const
{
    return isPending(m_run.lastCheckpoint()) ? m_pending->position : m_saved;
}

bool Checkpointer::writeFirst()
{
    return writeOrWaitForSpace(m_saved, [this] {
        m_enforcer.attempt(m_saved.step, "saving", [this] {
            writeCheckpoint(m_run.lastCheckpoint(), m_description, m_learner, m_saved);
        });
    });
}

bool Checkpointer::write(const Path& file, const TrainingState& position)
{
    // After a validation, one copy serves both `best` and `last`.
    if (m_pending && m_pending->position == position && m_pending->written.valid()) {
        enqueue(file);
        return true;
    }
    const auto copyOrWrite = [&] {
        // A recovery may have changed the plan since the last try.
        if (m_enforcer.plan().backgroundSave)
            m_pending = std::make_unique<Pending>(
                Pending{position, {m_description, m_learner, position}, {}, {}});
        else
            writeCheckpoint(file, m_description, m_learner, position);
    };
    if (!finish() || !writeOrWaitForSpace(position, [&] {
            m_enforcer.attempt(position.step, "saving", copyOrWrite);
        }))
        return false;
    if (m_pending)
        enqueue(file);
    else if (file == m_run.lastCheckpoint())
        announce(position);
    return true;
}

void Checkpointer::enqueue(const Path& file)
{
    Pending& pending = *m_pending;
    pending.files.push_back(file);
    pending.written = m_thread.submit(
        std::packaged_task<void()>([&pending, file, earlier = pending.written.share()] {
            if (earlier.valid())
                earlier.get(); // Its failure keeps this file as it is.
            pending.snapshot.write(file);
        }));
}

bool Checkpointer::finish()
{
    if (!m_pending)
        return true;
    const bool done = writeOrWaitForSpace(m_pending->position, [&pending = *m_pending] {
        if (pending.written.valid()) {
            pending.written.get();
            return;
        }
        for (const Path& file : pending.files)
            pending.snapshot.write(file);
    });
    if (!done)
        return false;
    if (isPending(m_run.lastCheckpoint()))
        announce(m_pending->position);
    m_pending.reset();
    return true;
}

void Checkpointer::poll()
{
    if (m_pending && m_pending->written.valid() &&
        m_pending->written.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
        finish();
}

bool Checkpointer::writeOrWaitForSpace(const TrainingState& position,
                                       const std::function<void()>& work)
{
    return m_link.writeOrWaitForSpace(position.step, m_run.path(), m_bytes, work);
}

bool Checkpointer::isPending(const Path& file) const
{
    return m_pending && std::ranges::count(m_pending->files, file) > 0;
}

void Checkpointer::announce(const TrainingState& position)
{
    m_saved = position;
    m_link.emit(CheckpointEvent{position.step});
}

} // namespace headroom
