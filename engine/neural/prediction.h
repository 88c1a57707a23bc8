#pragma once

#include "engine/catalogue/view.h"
#include "engine/neural/models/model.h"

#include <opencv2/core/mat.hpp>

#include <functional>

namespace headroom {

/// Detects objects in an image of any size; boxes are in its own pixels and lie within it.
/// Validation and `headroom predict` share this, so a score describes what a user gets.
///
/// `beforePass` is called for each tile, or once.
std::vector<Detection> predict(
    Model& model, const cv::Mat& rgb, View view, double threshold,
    const std::function<void()>& beforePass = [] {});

} // namespace headroom
