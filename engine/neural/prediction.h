#pragma once

#include "engine/catalogue/view.h"
#include "engine/neural/models/model.h"

#include <opencv2/core/mat.hpp>

#include <functional>

namespace headroom {

/// Finds objects in 8-bit RGB, best first, in its pixels.
using Finder = std::function<std::vector<Detection>(const cv::Mat& rgb, double threshold)>;

/// For images whose sides are multiples of `inputAlignment`.
Finder finderOf(Model& model);

/// Makes such a finder take any image or tile: it is resized as `view` says and padded, to `canvas`
/// if there is one, and the boxes are cut to it.
Finder framed(Finder inner, View view, std::optional<Size> canvas = {});

/// Detects objects in an image of any size; boxes are in its own pixels and lie within it.
/// Validation and `headroom predict` share this, so a score describes what a user gets.
///
/// `beforePass` is called for each tile, or once.
std::vector<Detection> predict(const Finder& framedFinder, const cv::Mat& rgb, View view,
                               double threshold, const std::function<void()>& beforePass);
std::vector<Detection> predict(
    Model& model, const cv::Mat& rgb, View view, double threshold,
    const std::function<void()>& beforePass = [] {});

} // namespace headroom
