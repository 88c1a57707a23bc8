#pragma once

#include "engine/dataset/detection.h"

#include <cstddef>
#include <optional>
#include <vector>

namespace headroom {

/// How a network's candidates, which are pairs of a box and a class, become its detections.
struct Selection {
    std::int64_t candidates = 6000; ///< Only that many of the best are looked at.
    std::optional<double> maxIou;   ///< Empty for a network that finds no object twice.
    std::int64_t most = 1000;       ///< That survive suppression.
};

struct SuppressionLimits {
    double maxIou = 0;
    double leastScore = 0;
    std::size_t maxCount = 0;
};

/// Greedy non-maximum suppression within each class: the places of the survivors in `ranked`, which
/// is best first.
std::vector<std::size_t> survivorsAmong(const std::vector<Detection>& ranked,
                                        SuppressionLimits limits);

/// The survivors, best first, after box voting (Gidaris and Komodakis, 2015): each one's box is the
/// mean of its own and the weaker ones that it overlaps, weighted by the square of their scores.
///
/// Candidates below `leastScore` still vote, so a box does not move with the threshold.
std::vector<Detection> suppressOverlaps(std::vector<Detection> candidates,
                                        SuppressionLimits limits);

} // namespace headroom
