#pragma once

#include "engine/dataset/pixel_mapping.h"

#include <opencv2/core/mat.hpp>

namespace headroom {

/// An image's values as its file holds them, and what they mean.
struct Samples {
    cv::Mat values; ///< Grey or BGR, perhaps with alpha, of any depth.
    bool isPremultiplied = false;
    bool whiteIsZero = false;
    bool lacksBlue = false;       ///< It has two bands, and its first channel is a filler.
    bool hadFalseAlpha = false;   ///< A band that was tagged as alpha has been left out.
    std::optional<double> noData; ///< Stands for no measurement, and is shown as black.

    int colours() const { return values.channels() >= 3 ? 3 : 1; }
    /// That of grey, or those of red, green and blue. Empty for 8 bits.
    std::vector<ValueRange> ranges() const;
    /// The alpha of what is opaque, or 0 if there is no alpha. Some programs leave the channel at
    /// 0.
    double opaque() const;
    /// Whether most of it is transparent to varying degrees, as where a band was mistaken for
    /// alpha.
    bool isVeiled() const;
};

/// It leaves out `noData`, the values that usually stand for it, and what is not finite.
ValueRange rangeOfChannel(const cv::Mat& values, int channel, std::optional<double> noData);

/// 8-bit RGB, with white behind what is transparent. Deeper samples go through `levels`, or
/// through their own if those are not given or do not suit them.
cv::Mat toRgb(const Samples& samples, const std::optional<Levels>& levels);

} // namespace headroom
