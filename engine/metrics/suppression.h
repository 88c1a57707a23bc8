#pragma once

#include "engine/dataset/detection.h"

#include <cstddef>
#include <vector>

namespace headroom {

/// Greedy non-maximum suppression within each class. Returns at most `limit`, best first.
std::vector<Detection> suppressOverlaps(std::vector<Detection> candidates, double maxIou,
                                        std::size_t limit);

} // namespace headroom
