#pragma once

#include "engine/postprocessing/detection.h"

#include <deque>
#include <map>

namespace headroom {

/// The objects of one frame, each with the id of its track.
struct TrackedFrame {
    std::vector<Detection> detections;
    std::vector<std::int64_t> trackIds;
};

/// Follows objects through a video, after ByteTrack (Zhang et al., 2022): each track moves at a
/// steady speed, is matched to the nearest detection, and lives through a second without one.
/// Detections below the threshold start no track and are not reported, but keep a track alive.
///
/// An object counts only once it has been seen in three frames, so a flicker is left out. The
/// frames therefore come out a little later than they go in.
class Tracker {
public:
    /// The weakest detection that it has a use for.
    static constexpr double leastScore = 0.1;

    Tracker(double threshold, double framesPerSecond, std::int64_t firstId = 1);

    /// Returns an earlier frame, once enough have gone in.
    std::optional<TrackedFrame> add(const std::vector<Detection>& detections);
    /// The frames that are still held back.
    std::vector<TrackedFrame> finish();
    std::int64_t nextId() const { return m_nextId; }

private:
    struct Track {
        Box box; ///< Where it is expected in this frame.
        Point velocity;
        int label = 0;
        int hits = 0;
        int framesLost = 0;
        /// 0 until it counts. The frames that are held back share it.
        std::shared_ptr<std::int64_t> id = std::make_shared<std::int64_t>(0);

        /// About the distance in its own sizes.
        double costOf(const Detection& detection) const;
        void follow(const Detection& detection);
    };

    using HeldFrame = std::vector<std::pair<Detection, std::shared_ptr<std::int64_t>>>;

    /// From a detection's place to that of its track, among the tracks that are still unmatched.
    std::map<std::size_t, std::size_t> match(const std::vector<Detection>& detections,
                                             bool areWeak);
    TrackedFrame release();

    double m_threshold;
    int m_patience;
    std::int64_t m_nextId;
    std::vector<Track> m_tracks;
    std::deque<HeldFrame> m_held;
};

} // namespace headroom
