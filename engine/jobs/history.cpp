#include "engine/jobs/history.h"

#include "engine/core/overloaded.h"
#include "engine/jobs/event_log.h"

#include <algorithm>

namespace headroom {
namespace {

template <typename Item>
void dropAfter(std::vector<Item>& items, std::int64_t step)
{
    while (!items.empty() && items.back().step > step)
        items.pop_back();
}

} // namespace

History History::read(const Path& eventsFile)
{
    History history;
    replayEvents(eventsFile, [&history](const Event& event) { history.add(event); });
    return history;
}

void History::add(const Event& event)
{
    std::visit(
        Overloaded{
            [this](const StartEvent& start) {
                totalSteps = start.totalSteps;
                device = start.device;
                dropAfter(steps, start.step);
                dropAfter(validations, start.step);
                end.reset();
            },
            [this](const StepEvent& step) { steps.push_back(step); },
            [this](const ValidationEvent& validation) {
                dropAfter(validations, validation.step - 1);
                validations.push_back(validation);
            },
            [this](const RecoveryEvent& recovery) {
                marks.push_back({recovery.step, recovery.cause + "; " + recovery.action});
            },
            [this](const AdjustEvent& adjust) { marks.push_back({adjust.step, adjust.message}); },
            [this](const PreviewEvent& preview) { previews[preview.file] = preview; },
            [this](const EndEvent& ending) { end = ending; }, [](const auto&) {}},
        event);
}

std::optional<ValidationEvent> History::best() const
{
    const auto found =
        std::find_if(validations.rbegin(), validations.rend(), std::mem_fn(&ValidationEvent::best));
    return found == validations.rend() ? std::nullopt : std::optional(*found);
}

} // namespace headroom
