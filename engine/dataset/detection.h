#pragma once

#include "engine/dataset/geometry.h"

namespace headroom {

struct Detection {
    Box box;
    int label = 0; ///< The position of the class in the model's list.
    double score = 0;

    bool operator==(const Detection&) const = default;
};

/// The lowest score worth keeping when detections are to be scored: AP needs the long tail.
inline constexpr double scoringThreshold = 0.001;

} // namespace headroom
