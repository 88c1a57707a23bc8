#include "engine/commands/prediction/result_filter.h"

namespace headroom {

void ResultFilter::add(FrameResult result)
{
    if (result.frame.value_or(0) == 0)
        finish();
    if (!result.frame || !m_selection.tracks) {
        std::erase_if(result.detections,
                      [this](const Detection& one) { return !m_selection.admits(one); });
        m_receive(result);
        return;
    }
    if (!m_tracker)
        m_tracker.emplace(m_selection.threshold, result.framesPerSecond, m_nextId);
    std::erase_if(result.detections, [this](const Detection& one) {
        return m_selection.hiddenLabels.contains(one.label);
    });
    std::optional<TrackedFrame> tracked = m_tracker->add(result.detections);
    m_waiting.push_back(std::move(result));
    if (tracked)
        release(std::move(*tracked));
}

void ResultFilter::finish()
{
    if (!m_tracker)
        return;
    m_nextId = m_tracker->nextId();
    std::vector<TrackedFrame> rest = m_tracker->finish();
    m_tracker.reset();
    for (TrackedFrame& tracked : rest)
        release(std::move(tracked));
}

void ResultFilter::release(TrackedFrame tracked)
{
    FrameResult result = std::move(m_waiting.front());
    m_waiting.pop_front();
    result.detections = std::move(tracked.detections);
    result.trackIds = std::move(tracked.trackIds);
    m_receive(result);
}

void ResultTotals::add(const FrameResult& result)
{
    ++m_frames;
    for (std::size_t index = 0; index < result.detections.size(); ++index) {
        const Detection& detection = result.detections[index];
        ClassTotal& total =
            (result.trackIds.empty() ? m_untracked
                                     : m_sightings[result.trackIds[index]])[detection.label];
        ++total.objects;
        total.area += detection.shape.mask().area();
    }
}

std::map<int, ClassTotal> ResultTotals::byLabel() const
{
    std::map<int, ClassTotal> totals = m_untracked;
    for (const auto& [id, sightings] : m_sightings) {
        const auto& [label, seen] = *std::ranges::max_element(
            sightings, {}, [](const auto& entry) { return entry.second.objects; });
        ++totals[label].objects;
        totals[label].area += seen.area / static_cast<double>(seen.objects);
    }
    return totals;
}

} // namespace headroom
