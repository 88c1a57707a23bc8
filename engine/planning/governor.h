#pragma once

#include "engine/planning/planner.h"

namespace headroom {

/// Decides a live run's plan as memory runs out and comes back.
class PlanGovernor {
public:
    /// Keeps `earlier` if it still fits. Else takes the fastest plan that does, or the smallest.
    PlanGovernor(Planner planner, Memory supply, const std::optional<Plan>& earlier = {});

    const Planner& planner() const { return m_planner; }
    const Plan& plan() const { return m_plan; }

    /// After an allocation has failed. Takes a plan that is clearly smaller, if there is any.
    void stepDown();

    /// After the system has killed that many workers for memory. Stepping up again too soon would
    /// cost far more than a repeated step.
    void stepDownAfterOomKills(int times);

    /// Before each step. Gives way at once if the supply no longer holds the plan. Takes a faster
    /// plan only after some calm steps, and after twice as many each time that has gone wrong.
    void follow(Memory supply);

private:
    Plan bestWithin(Memory budget) const;

    static constexpr int shortestWait = 8;
    static constexpr int longestWait = 1024;

    Planner m_planner;
    Plan m_plan;
    int m_calmSteps = 0;
    int m_wait = shortestWait;
    bool m_onTrial = false;
};

} // namespace headroom
