#pragma once

#include "engine/dataset/detection.h"

#include <cstddef>
#include <vector>

namespace headroom {

struct SuppressionLimits {
    double maxIou = 0;
    double leastScore = 0;
    std::size_t maxCount = 0;
    bool voting = true;
};

/// Greedy non-maximum suppression within each class, best first. With box voting (Gidaris and
/// Komodakis, 2015), a survivor's box is the mean of its own and the weaker ones that it overlaps,
/// weighted by the square of their scores.
///
/// Candidates below `leastScore` still vote, so a box does not move with the threshold.
std::vector<Detection> suppressOverlaps(std::vector<Detection> candidates,
                                        SuppressionLimits limits);

} // namespace headroom
