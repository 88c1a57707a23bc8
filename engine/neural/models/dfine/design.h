#pragma once

#include <cstdint>
#include <vector>

namespace headroom::dfine {

/// The ways in which the sizes of D-FINE (Peng et al., 2024) differ.
struct DfineDesign {
    std::int64_t finestStride = 0;
    std::int64_t width = 0;
    std::int64_t branchWidth = 0; ///< Within the encoder's fusion blocks.
    int branchDepth = 0;
    std::vector<std::int64_t> pointsPerLevel; ///< That each head of each query samples.

    std::int64_t hiddenWidth() const { return 4 * width; }
};

} // namespace headroom::dfine
