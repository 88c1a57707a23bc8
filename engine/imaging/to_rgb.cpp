#include "engine/imaging/to_rgb.h"

#include <opencv2/core.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace headroom {

namespace {

int coloursOf(const cv::Mat& samples)
{
    return samples.channels() >= 3 ? 3 : 1;
}

/// The alpha of what is opaque, or 0 if there is no alpha. Some programs leave the channel at 0.
double opaqueOf(const cv::Mat& samples)
{
    if (samples.channels() == coloursOf(samples) || cv::sum(samples)[coloursOf(samples)] == 0)
        return 0;
    if (samples.depth() == CV_8U)
        return 255;
    return samples.depth() == CV_16U ? 65'535 : 1;
}

} // namespace

std::optional<ValueRange> valueRangeOf(const cv::Mat& samples)
{
    if (samples.depth() == CV_8U)
        return std::nullopt;
    constexpr int linesToSample = 512;
    std::vector<float> values;
    cv::Mat row;
    for (int y = 0; y < samples.rows; y += 1 + samples.rows / linesToSample) {
        samples.row(y).convertTo(row, CV_32F);
        for (int x = 0; x < samples.cols; x += 1 + samples.cols / linesToSample)
            std::copy_n(row.ptr<float>(0, x), coloursOf(samples), std::back_inserter(values));
    }
    std::erase_if(values, [](float value) { return !std::isfinite(value); });
    if (values.empty())
        return ValueRange();
    const auto ranked = [&values](std::ptrdiff_t rank) {
        std::ranges::nth_element(values, values.begin() + rank);
        return *(values.begin() + rank);
    };
    const std::ptrdiff_t outliers = std::ssize(values) / 1000;
    return ValueRange{ranked(outliers), ranked(std::ssize(values) - 1 - outliers)};
}

cv::Mat toRgb(const cv::Mat& samples, const std::optional<Levels>& levels)
{
    Levels used{0, 255};
    if (const std::optional<ValueRange> range = valueRangeOf(samples))
        used = levels && levels->suits(*range) ? *levels : Levels::suiting(*range);
    const auto gain = static_cast<float>(255 / (used.white - used.black));
    const auto black = static_cast<float>(used.black);
    const auto opaque = static_cast<float>(opaqueOf(samples));
    const int colours = coloursOf(samples);

    cv::Mat rgb(samples.size(), CV_8UC3);
    cv::Mat row;
    for (int y = 0; y < samples.rows; ++y) {
        samples.row(y).convertTo(row, CV_32F);
        for (int x = 0; x < samples.cols; ++x) {
            const auto* pixel = row.ptr<float>(0, x);
            const float cover = opaque > 0 ? pixel[colours] / opaque : 1;
            for (int channel = 0; channel < 3; ++channel) {
                const float value =
                    std::clamp((pixel[colours == 3 ? 2 - channel : 0] - black) * gain, 0.F, 255.F);
                rgb.ptr(y, x)[channel] = cv::saturate_cast<uchar>(255 + (value - 255) * cover);
            }
        }
    }
    return rgb;
}

} // namespace headroom
