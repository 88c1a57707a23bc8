#pragma once

#include "engine/dataset/dataset.h"

#include <opencv2/core/mat.hpp>

namespace headroom {

/// A generated picture of washers, nuts and screws on a mat, with exact boxes.
struct SampleScene {
    cv::Mat rgb;
    std::vector<Annotation> annotations;
};

std::vector<ObjectClass> sampleClasses();

/// The same `index` always gives the same scene.
SampleScene drawSampleScene(int index);

} // namespace headroom
