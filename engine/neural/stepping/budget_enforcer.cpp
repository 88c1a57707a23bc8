#include "engine/neural/stepping/budget_enforcer.h"

#include "engine/neural/device/fault.h"
#include "engine/text/phrases.h"

#include <thread>

namespace headroom {
namespace {

using namespace std::chrono_literals;

/// At the smallest plan, only another program can still make room.
constexpr std::array waitsBeforeRetries{0ms, 250ms, 750ms, 2000ms};
constexpr Bytes noticeableSpill = 64 * mebibyte;

} // namespace

BudgetEnforcer::BudgetEnforcer(PlanGovernor governor, const Hardware& hardware, Adopt adopt,
                               EventSink emit)
    : m_governor(std::move(governor)),
      m_hardware(hardware),
      m_adopt(std::move(adopt)),
      m_emit(std::move(emit))
{
    applyLimit(poll());
}

void BudgetEnforcer::follow()
{
    if (m_sincePoll.seconds() >= m_hardware.secondsBetweenPolls) {
        warnOfSpills();
        applyLimit(poll());
    }
    const Plan before = plan();
    m_governor.follow(m_supply);
    if (plan() != before)
        m_emit(PlanEvent{std::format("Changed {}, to suit the memory that is free; the result "
                                     "stays the same apart from rounding.",
                                     join(describeChanges(before, plan()), ", "))});
}

void BudgetEnforcer::replace(Planner planner)
{
    const Memory supply = poll();
    m_governor = PlanGovernor(std::move(planner), supply);
    applyLimit(supply);
    m_adopted.reset();
}

void BudgetEnforcer::relax()
{
    constexpr Bytes boundless = gibibyte * 1024 * 1024;
    applyLimit({boundless, boundless});
}

void BudgetEnforcer::attempt(std::int64_t step, const std::string& activity,
                             const std::function<void()>& work)
{
    bool doubted = false;
    for (std::size_t retries = 0;;) {
        std::string cause;
        try {
            settle();
            work();
            return;
        } catch (const std::exception& exception) {
            const Fault fault = faultOf(exception);
            if (fault == Fault::Other)
                throw;
            // As an `Error`, a second missing engine lets the run save before it ends.
            if (fault == Fault::DeviceLost ||
                (fault == Fault::PerhapsMemory && std::exchange(doubted, true)))
                throw errorFrom(exception);
            cause =
                (fault == Fault::OutOfMemory ? "out of memory in " : "cuDNN found no engine in ") +
                activity;
        }

        // Only out here is all gone that the exception and its unwinding held.
        const std::vector<std::string> changes = stepDown();
        if (changes.empty()) {
            if (retries == waitsBeforeRetries.size())
                throw Error(
                    Error::Kind::OutOfMemory,
                    std::format("{} at step {}, even with the plan that needs the least memory",
                                cause, step));
            std::this_thread::sleep_for(waitsBeforeRetries.at(retries++));
        }
        m_emit(RecoveryEvent{step, cause,
                             changes.empty() ? "tried again"
                                             : "tried again with " + join(changes, ", ")});
        applyLimit(poll());
    }
}

Memory BudgetEnforcer::poll()
{
    m_sincePoll.restart();
    return m_supply = m_hardware.supply();
}

void BudgetEnforcer::applyLimit(Memory supply)
{
    m_limit = m_governor.planner().limitFrom(supply);
    m_hardware.setLimit(m_limit);
}

void BudgetEnforcer::warnOfSpills()
{
    Bytes spilled = 0;
    for (const auto& device : m_hardware.devices)
        spilled += device->spilled();
    if (!m_isSpilling && spilled >= noticeableSpill)
        m_emit(NoticeEvent{std::format(
            "The GPU has spilled {} into system memory, which makes training several times slower. "
            "Close other programs that use the GPU, or lower the memory budget.",
            formatBytes(spilled))});
    m_isSpilling = spilled >= (m_isSpilling ? 1 : noticeableSpill);
}

void BudgetEnforcer::settle()
{
    if (m_adopted == plan())
        return;
    m_hardware.release();
    m_adopt(plan());
    m_hardware.release();
    m_adopted = plan();
}

std::vector<std::string> BudgetEnforcer::stepDown()
{
    const Plan before = plan();
    m_governor.stepDown();
    m_adopted.reset();
    return describeChanges(before, plan());
}

} // namespace headroom
