#pragma once

#include "engine/commands/prediction/frame_result.h"
#include "engine/postprocessing/tracker.h"

#include <set>

namespace headroom {

/// Which of a model's detections are reported.
struct ResultSelection {
    double threshold = defaultThreshold;
    std::set<int> hiddenLabels;
    bool tracks = false; ///< In videos.

    /// What the model must be asked for.
    double leastScore() const
    {
        return tracks ? std::min(threshold, Tracker::leastScore) : threshold;
    }
    bool admits(const Detection& detection) const
    {
        return detection.score >= threshold && !hiddenLabels.contains(detection.label);
    }
};

/// Passes on each frame with only the selected detections, and with their track ids.
class ResultFilter {
public:
    ResultFilter(ResultSelection selection, FrameReceiver receive)
        : m_selection(std::move(selection)), m_receive(std::move(receive))
    {
    }

    void add(FrameResult result);
    /// Passes on the frames that tracking holds back.
    void finish();

private:
    void release(TrackedFrame tracked);

    ResultSelection m_selection;
    FrameReceiver m_receive;
    std::optional<Tracker> m_tracker;
    std::int64_t m_nextId = 1; ///< No two videos share one.
    std::deque<FrameResult> m_waiting;
};

struct ClassTotal {
    std::size_t objects =
        0;           ///< A tracked object counts once, for the class that it was most often given.
    double area = 0; ///< Of the masks, in pixels. That of a tracked object is its mean.
};

/// Adds up the results of a request, by label.
class ResultTotals {
public:
    void add(const FrameResult& result);
    std::size_t frames() const { return m_frames; }
    std::map<int, ClassTotal> byLabel() const;

private:
    std::size_t m_frames = 0;
    std::map<int, ClassTotal> m_untracked;
    std::map<std::int64_t, std::map<int, ClassTotal>> m_sightings; ///< Of each track.
};

} // namespace headroom
