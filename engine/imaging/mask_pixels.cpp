#include "engine/imaging/mask_pixels.h"

#include "engine/geometry/polygon.h"

#include <opencv2/imgproc.hpp>

#include <ranges>

namespace headroom {
namespace {

/// Calls `visit` with the start and the length of each run of set pixels.
void forEachRun(const RunLengths& runs, const auto& visit)
{
    std::int64_t start = 0;
    for (bool isSet = false; const std::int64_t count : runs.counts) {
        if (isSet && count > 0)
            visit(start, count);
        start += count;
        isSet = !isSet;
    }
}

cv::Rect pixelsUnder(const Box& box)
{
    constexpr double rounding = 1e-6;
    return {cv::Point(cvFloor(box.x + rounding), cvFloor(box.y + rounding)),
            cv::Point(cvCeil(box.right() - rounding), cvCeil(box.bottom() - rounding))};
}

/// `window` holds all of the pixels that are set.
cv::Mat drawn(const RunLengths& runs, const cv::Rect& window)
{
    cv::Mat pixels = cv::Mat::zeros(window.size(), CV_8U);
    const int rows = runs.size.height;
    forEachRun(runs, [&](std::int64_t start, std::int64_t length) {
        for (std::int64_t at = start; at < start + length; ++at)
            pixels.at<uchar>(static_cast<int>(at % rows) - window.y,
                             static_cast<int>(at / rows) - window.x) = 255;
    });
    return pixels;
}

} // namespace

MaskPatch MaskPatch::of(const Mask& mask, Size image)
{
    const Box reach = intersection(mask.extent(), Box::covering(image));
    if (reach.area() <= 0)
        return {};
    const cv::Rect from = pixelsUnder(mask.bitmap()->extent());
    const cv::Rect to = pixelsUnder(reach);
    // From a pixel of the patch to the place of its centre in `source`.
    const Transform back = Transform{.shift = {to.x + 0.5, to.y + 0.5}}
                               .then(mask.placement().inverted())
                               .then({.shift = {-1.0 * from.x, -1.0 * from.y}});
    const cv::Mat source = drawn(*mask.bitmap(), from);
    MaskPatch patch{cv::Mat::zeros(to.size(), CV_8U), to.tl()};
    for (int y = 0; y < to.height; ++y) {
        for (int x = 0; x < to.width; ++x) {
            const Point point = back(Point{1.0 * x, 1.0 * y});
            if (const cv::Point at(cvFloor(point.x), cvFloor(point.y));
                cv::Rect({}, source.size()).contains(at))
                patch.pixels.at<uchar>(y, x) = source.at<uchar>(at);
        }
    }
    return patch;
}

RunLengths MaskPatch::onImage(Size image) const
{
    RunLengthsBuilder runs(image);
    for (int x = 0; x < pixels.cols; ++x) {
        for (int y = 0; y < pixels.rows; ++y) {
            if (pixels.at<uchar>(y, x) != 0)
                runs.add(std::int64_t{origin.x + x} * image.height + origin.y + y, 1);
        }
    }
    return runs.finish();
}

std::vector<Polygon> MaskPatch::rings() const
{
    if (pixels.empty())
        return {};
    // A contour runs through the centres of the border's pixels. At twice the size, each of those
    // lies next to one corner of a real pixel.
    cv::Mat doubled;
    cv::resize(pixels, doubled, {}, 2, 2, cv::INTER_NEAREST);
    std::vector<std::vector<cv::Point>> contours;
    cv::findContours(doubled, contours, cv::RETR_LIST, cv::CHAIN_APPROX_SIMPLE);
    std::vector<Polygon> all;
    for (const std::vector<cv::Point>& contour : contours) {
        Polygon& ring = all.emplace_back();
        for (const cv::Point& point : contour | std::views::reverse) {
            const cv::Point corner = origin + cv::Point((point.x + 1) / 2, (point.y + 1) / 2);
            ring.push_back({static_cast<double>(corner.x), static_cast<double>(corner.y)});
        }
        ring.erase(std::ranges::unique(ring).begin(), ring.end());
    }
    std::ranges::stable_sort(all, std::greater(), signedAreaOf);
    return all;
}

RunLengths runLengthsOf(const cv::Mat& pixels)
{
    return MaskPatch{pixels}.onImage({pixels.cols, pixels.rows});
}

RunLengths runLengthsOn(Size image, const Mask& mask)
{
    if (mask.bitmap()->size == image && mask.placement() == Transform())
        return *mask.bitmap();
    return MaskPatch::of(mask, image).onImage(image);
}

RunLengths unionOf(const std::vector<RunLengths>& bitmaps)
{
    std::vector<std::pair<std::int64_t, std::int64_t>> spans;
    for (const RunLengths& bitmap : bitmaps)
        forEachRun(bitmap, [&spans](std::int64_t start, std::int64_t length) {
            spans.emplace_back(start, start + length);
        });
    std::ranges::sort(spans);
    RunLengthsBuilder runs(bitmaps.front().size);
    for (std::int64_t covered = 0; const auto& [start, end] : spans) {
        if (end > covered)
            runs.add(std::max(start, covered), end - std::max(start, covered));
        covered = std::max(covered, end);
    }
    return runs.finish();
}

} // namespace headroom
