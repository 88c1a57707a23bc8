#pragma once

#include "engine/core/random.h"
#include "engine/options/settings.h"

#include <opencv2/core/mat.hpp>

namespace headroom {

/// The part of augmentation that changes pixels and moves no label.
struct Photometry {
    double brightness = 1;
    double contrast = 1;
    double saturation = 1;
    double hue = 0;   ///< In degrees.
    double blur = 0;  ///< The Gaussian's deviation, in pixels.
    double noise = 0; ///< Its deviation, in levels.
    std::int64_t noiseKey = 0;

    static Photometry draw(const Settings& settings, Random& random);

    /// In place, on 8-bit RGB. It reads nothing outside `pixels`, which may be part of a canvas.
    void applyTo(cv::Mat& pixels) const;
};

} // namespace headroom
