#pragma once

#include "engine/dataset/geometry.h"

#include <opencv2/core/mat.hpp>

#include <vector>

namespace headroom {

struct LabelledBox {
    Box box;
    int label = 0;

    bool operator==(const LabelledBox&) const = default;
};

/// What the network should find in one input, in that input's pixels.
struct Target {
    std::vector<LabelledBox> objects;
    /// Crowds and slivers of cut-off objects: neither objects nor background.
    std::vector<Box> ignored;

    bool operator==(const Target&) const = default;
};

struct Sample {
    cv::Mat rgb; ///< 8-bit. All samples of a run have one size.
    Target target;
};

} // namespace headroom
