#pragma once

#include "engine/postprocessing/detection.h"

#include <cstddef>
#include <optional>
#include <vector>

namespace headroom {

/// How a network's candidates, which are pairs of a box and a class, become its detections. The two
/// numbers limit only the tail of scores that a `ScoreCutoff` leaves to them.
struct PostprocessOptions {
    std::int64_t candidates = 6000; ///< That are looked at.
    std::optional<double> maxIou;   ///< Empty for a network that finds no object twice.
    std::int64_t most = 1000;       ///< That survive suppression.
};

struct NmsOptions {
    double maxIou = 0;
    double leastScore = 0;
    std::size_t maxCount = 0;
    double uncapped = HUGE_VAL; ///< `maxCount` drops nothing from this score on.
};

/// Drops those of `ranked` that come after the first `most` and score below `uncapped`.
void limitLowScores(std::vector<Detection>& ranked, std::size_t most, double uncapped);

/// Greedy non-maximum suppression within each class: the places of the survivors in `ranked`, which
/// is best first.
std::vector<std::size_t> nms(const std::vector<Detection>& ranked, NmsOptions limits);

/// The survivors among `ranked`, which all have rotated boxes, by the IoU of those.
std::vector<Detection> rotatedNms(const std::vector<Detection>& ranked, NmsOptions limits);

/// The survivors, best first, after box voting (Gidaris and Komodakis, 2015): each one's box is the
/// mean of its own and the weaker ones that it overlaps, weighted by the square of their scores.
///
/// Candidates below `leastScore` still vote, so a box does not move with the threshold.
std::vector<Detection> nmsWithBoxVoting(std::vector<Detection> candidates, NmsOptions limits);

} // namespace headroom
