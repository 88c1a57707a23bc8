#pragma once

#include <cstdint>
#include <vector>

namespace headroom::rcnn {

/// The ways in which one Faster R-CNN differs from another.
struct RcnnDesign {
    std::int64_t channels = 0;
    std::int64_t finestStride = 0;
    /// The anchors' sides on each level. A level beyond the features is the last one, halved.
    std::vector<std::vector<double>> anchorSides;
    std::int64_t candidatesPerLevel = 0; ///< That go into suppression.
    std::int64_t proposalsToPredict = 0;
    std::int64_t regionsToLearn = 0; ///< Per image.
    std::int64_t hiddenWidth = 0;    ///< Of the second stage's two layers.
};

} // namespace headroom::rcnn
