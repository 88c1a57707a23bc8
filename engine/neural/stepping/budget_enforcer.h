#pragma once

#include "engine/core/stopwatch.h"
#include "engine/jobs/events.h"
#include "engine/neural/device/hardware.h"
#include "engine/planning/governor.h"

namespace headroom {

/// Holds a run's devices to their budget, and gets its work done when memory runs out even so.
class BudgetEnforcer {
public:
    /// Called before any work under a new plan. It may run out of memory, and is then called again.
    using Adopt = std::function<void(const Plan&)>;

    BudgetEnforcer(PlanGovernor governor, const Hardware& hardware, Adopt adopt, EventSink emit);

    const Plan& plan() const { return m_governor.plan(); }
    Forecast forecast() const { return m_governor.planner().forecast(plan()); }
    Bytes budget() const { return m_limit.device; }
    /// As it was when last asked.
    Memory supply() const { return m_supply; }

    /// Before each step: moves the limit, and perhaps the plan, with the memory that is free.
    void follow();
    /// For settings that have changed.
    void replace(Planner planner);
    /// Leaves only the user's own budget in force, for saving a run that cannot go on.
    void relax();

    /// Runs `work`, which must leave nothing behind if it throws. When memory runs out, takes a
    /// smaller plan, reports a recovery and runs it again. Throws `OutOfMemory` once the smallest
    /// plan has failed several times, and `WorkerLost` if the device has broken.
    void attempt(std::int64_t step, const std::string& activity, const std::function<void()>& work);

private:
    Memory poll();
    void applyLimit(Memory supply);
    void warnOfSpills();
    void settle();
    /// Returns what was changed; nothing, at the smallest plan.
    std::vector<std::string> stepDown();

    PlanGovernor m_governor;
    const Hardware& m_hardware;
    Adopt m_adopt;
    EventSink m_emit;
    Memory m_supply;
    Stopwatch m_sincePoll;
    Memory m_limit;
    std::optional<Plan> m_adopted;
    bool m_isSpilling = false;
};

} // namespace headroom
