#include "engine/imaging/to_rgb.h"

#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

namespace headroom {
namespace {

/// Some hundred rows and columns of one channel.
std::vector<float> someValuesOf(const cv::Mat& values, int channel)
{
    constexpr int linesToSample = 512;
    std::vector<float> some;
    cv::Mat row;
    for (int y = 0; y < values.rows; y += 1 + values.rows / linesToSample) {
        cv::extractChannel(values.row(y), row, channel);
        row.convertTo(row, CV_32F);
        for (int x = 0; x < values.cols; x += 1 + values.cols / linesToSample)
            some.push_back(row.at<float>(x));
    }
    return some;
}

/// Rounded as the samples are. NaN equals none of them.
float asSample(std::optional<double> noData)
{
    constexpr double largest = std::numeric_limits<float>::max();
    return noData ? static_cast<float>(std::clamp(*noData, -largest, largest)) : NAN;
}

Levels levelsToUse(const Samples& samples, const std::optional<Levels>& levels)
{
    const std::optional<ValueRange> range = PixelMapping().rangeOf(samples.ranges(), false);
    if (!range)
        return {0, 255};
    return levels && levels->suits(*range) ? *levels : Levels::suiting(*range);
}

} // namespace

ValueRange rangeOfChannel(const cv::Mat& values, int channel, std::optional<double> noData)
{
    std::vector<float> some = someValuesOf(values, channel);
    std::erase_if(some, [missing = asSample(noData)](float value) {
        // Many rasters have one of the usual no-data values without the tag for it.
        return !(std::abs(value) < 1e30F) || value == missing || value == -9999 || value == -32768;
    });
    if (some.empty())
        return {};
    const auto ranked = [&some](std::ptrdiff_t rank) {
        std::ranges::nth_element(some, some.begin() + rank);
        return *(some.begin() + rank);
    };
    const std::ptrdiff_t outliers = std::ssize(some) / 1000;
    return {ranked(outliers), ranked(std::ssize(some) - 1 - outliers)};
}

std::vector<ValueRange> Samples::ranges() const
{
    std::vector<ValueRange> all;
    for (int channel = colours() - 1; channel >= (lacksBlue ? 1 : 0) && values.depth() != CV_8U;
         --channel)
        all.push_back(rangeOfChannel(values, channel, noData));
    return all;
}

double Samples::opaque() const
{
    if (values.channels() == colours() || cv::sum(values)[colours()] == 0)
        return 0;
    if (values.depth() == CV_8U)
        return 255;
    // GDAL writes 255 into the alpha of deeper images too.
    const double most = std::ranges::max(someValuesOf(values, colours()));
    if (most == 255)
        return 255;
    return values.depth() == CV_16U || most > 1 ? 65'535 : 1;
}

bool Samples::isVeiled() const
{
    const double full = opaque();
    if (full == 0 || isPremultiplied)
        return false;
    const std::vector<float> alphas = someValuesOf(values, colours());
    return 10 * std::ranges::count_if(alphas,
                                      [full](float alpha) { return alpha > 0 && alpha < full; }) >
               7 * std::ssize(alphas) &&
           std::ranges::count(alphas, alphas.front()) < std::ssize(alphas);
}

cv::Mat toRgb(const Samples& samples, const std::optional<Levels>& levels)
{
    const cv::Mat& values = samples.values;
    const int colours = samples.colours();
    cv::Mat rgb(values.size(), CV_8UC3);
    if (values.depth() == CV_8U && values.channels() == colours && !samples.whiteIsZero) {
        cv::cvtColor(values, rgb, colours == 3 ? cv::COLOR_BGR2RGB : cv::COLOR_GRAY2RGB);
        return rgb;
    }

    const Levels used = levelsToUse(samples, levels);
    const auto gain = static_cast<float>(255 / (used.white - used.black));
    const auto black = static_cast<float>(used.black);
    const auto opaque = static_cast<float>(samples.opaque());
    const float missing = asSample(values.depth() == CV_8U ? std::nullopt : samples.noData);
    const auto shade = [&](float value) {
        if (std::isnan(value) || value == missing)
            return 0.F;
        const float scaled = std::clamp((value - black) * gain, 0.F, 255.F);
        return samples.whiteIsZero ? 255 - scaled : scaled;
    };
    cv::Mat row;
    for (int y = 0; y < values.rows; ++y) {
        values.row(y).convertTo(row, CV_32F);
        for (int x = 0; x < values.cols; ++x) {
            const auto* pixel = row.ptr<float>(0, x);
            const float cover = opaque > 0 ? std::min(pixel[colours] / opaque, 1.F) : 1;
            for (int channel = 0; channel < 3; ++channel) {
                const float value = samples.lacksBlue && channel == 2
                                        ? 0
                                        : shade(pixel[colours == 3 ? 2 - channel : 0]);
                rgb.ptr(y, x)[channel] = cv::saturate_cast<uchar>(
                    value * (samples.isPremultiplied ? 1 : cover) + 255 * (1 - cover));
            }
        }
    }
    return rgb;
}

} // namespace headroom
