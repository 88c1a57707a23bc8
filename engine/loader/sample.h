#pragma once

#include "engine/core/error.h"
#include "engine/dataset/problem.h"
#include "engine/loader/target.h"

#include <opencv2/core/mat.hpp>

namespace headroom {

struct Sample {
    cv::Mat rgb; ///< 8-bit. All samples of a sampler have one size.
    Target target;
    std::vector<Problem> lost; ///< Images that could not be read. Their parts are blank.
};

/// With its labels.
Sample resized(Sample sample, Size size);

} // namespace headroom
