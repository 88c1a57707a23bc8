#include "engine/imaging/resize.h"

#include <opencv2/imgproc.hpp>

namespace headroom {
namespace {

struct Tap {
    int source = 0;
    int weight = 0;
};

/// Along one axis, the source pixels under a new pixel's window, and the length that each shares
/// with it. A source pixel is `2 * to` long, so the weights add up to `2 * max(from, to)`.
std::vector<Tap> tapsOf(std::int64_t index, std::int64_t from, std::int64_t to)
{
    const std::int64_t pixel = 2 * to;
    const std::int64_t start = (2 * index + 1) * from - std::max(from, to);
    const std::int64_t end = start + 2 * std::max(from, to);
    std::vector<Tap> taps;
    for (std::int64_t at = (start + pixel) / pixel - 1; at * pixel < end; ++at)
        taps.push_back(
            {static_cast<int>(std::clamp<std::int64_t>(at, 0, from - 1)),
             static_cast<int>(std::min(end, (at + 1) * pixel) - std::max(start, at * pixel))});
    return taps;
}

} // namespace

cv::Mat resized(const cv::Mat& image, Size size)
{
    const bool shrinking = size.width <= image.cols && size.height <= image.rows;
    cv::Mat result;
    cv::resize(image, result, {size.width, size.height}, 0, 0,
               shrinking ? cv::INTER_AREA : cv::INTER_LINEAR);
    return result;
}

cv::Mat resizedExactly(const cv::Mat& rgb, Size size)
{
    if (size == Size{rgb.cols, rgb.rows})
        return rgb;
    std::vector<std::vector<Tap>> columns;
    while (std::ssize(columns) < size.width)
        columns.push_back(tapsOf(std::ssize(columns), rgb.cols, size.width));
    const std::int64_t half =
        std::int64_t{2} * std::max(rgb.cols, size.width) * std::max(rgb.rows, size.height);

    cv::Mat3b result(size.height, size.width);
    cv::Mat3i sums(1, rgb.cols);
    cv::Mat weighted;
    for (int y = 0; y < size.height; ++y) {
        sums.setTo(0);
        for (const auto [source, weight] : tapsOf(y, rgb.rows, size.height)) {
            rgb.row(source).convertTo(weighted, CV_32S, weight);
            sums += weighted;
        }
        for (int x = 0; const std::vector<Tap>& taps : columns) {
            for (int channel = 0; channel < 3; ++channel) {
                std::int64_t sum = half;
                for (const auto [source, weight] : taps)
                    sum += std::int64_t{weight} * sums(0, source)[channel];
                result(y, x)[channel] = static_cast<std::uint8_t>(sum / (2 * half));
            }
            ++x;
        }
    }
    return result;
}

cv::Mat padded(const cv::Mat& image, Size canvas)
{
    cv::Mat result(canvas.height, canvas.width, image.type(), cv::Scalar::all(paddingGrey));
    image.copyTo(result(cv::Rect(0, 0, image.cols, image.rows)));
    return result;
}

} // namespace headroom
