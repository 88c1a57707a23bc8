#pragma once

#include "engine/neural/models/model.h"

#include <opencv2/core/mat.hpp>

namespace headroom {

/// Continuous 8-bit RGB as [H, W, 3], without a copy. The image must outlive the tensor.
Tensor viewAsTensor(const cv::Mat& rgb);

/// Detects objects in an image of any size; boxes are in its own pixels and lie within it.
/// Validation and `headroom predict` share this, so a score describes what a user gets.
std::vector<Detection> predict(Model& model, const cv::Mat& rgb, int inputSize, double threshold);

} // namespace headroom
