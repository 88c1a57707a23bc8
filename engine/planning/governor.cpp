#include "engine/planning/governor.h"

#include <algorithm>
#include <utility>

namespace headroom {

PlanGovernor::PlanGovernor(Planner planner, Memory supply, const std::optional<Plan>& earlier)
    : m_planner(std::move(planner)), m_plan(bestWithin(m_planner.budgetFrom(supply)))
{
    if (earlier && m_planner.allows(*earlier) &&
        m_planner.fits(*earlier, m_planner.limitFrom(supply)))
        m_plan = *earlier;
}

void PlanGovernor::stepDown()
{
    const Memory least = m_planner.forecast(m_planner.smallest(Planner::Pins::Yielding)).need;
    const Memory now = m_planner.forecast(m_plan).need;
    m_plan =
        bestWithin({now.device - std::max<Bytes>((now.device - least.device) / 4, 1), now.host});
    m_calmSteps = 0;
    if (std::exchange(m_onTrial, false))
        m_wait = std::min(2 * m_wait, longestWait);
}

void PlanGovernor::stepDownAfterOomKills(int times)
{
    for (int time = 0; time < times; ++time) {
        stepDown();
        m_wait = longestWait;
    }
}

void PlanGovernor::follow(Memory supply)
{
    if (!m_planner.fits(m_plan, m_planner.limitFrom(supply))) {
        m_plan = bestWithin(m_planner.budgetFrom(supply));
        m_calmSteps = 0;
        return;
    }
    if (++m_calmSteps <= m_wait)
        return;
    m_calmSteps = 0;
    if (std::exchange(m_onTrial, false))
        m_wait = shortestWait;

    // The cache follows the free memory, so a gain from that alone must be worth a change.
    const Plan best = bestWithin(m_planner.budgetFrom(supply));
    const double share =
        best.microBatch == m_plan.microBatch && best.cache != m_plan.cache ? 0.98 : 1;
    const bool pinIsBack = m_planner.allows(best) && !m_planner.allows(m_plan);
    const Forecast now = m_planner.forecast(m_plan);
    const Forecast then = m_planner.forecast(best);
    // Validation and saving can be quicker while the steps stay as they are.
    if (pinIsBack || then.stepSeconds < share * now.stepSeconds ||
        then.seconds < 0.98 * now.seconds) {
        m_plan = best;
        m_onTrial = true;
    }
}

Plan PlanGovernor::bestWithin(Memory budget) const
{
    for (const Planner::Pins pins : {Planner::Pins::Kept, Planner::Pins::Yielding}) {
        if (const std::optional<Plan> plan = m_planner.fastestWithin(budget, pins))
            return *plan;
    }
    return m_planner.smallest(Planner::Pins::Yielding);
}

} // namespace headroom
