#include "engine/imaging/mask_pixels.h"

#include "engine/geometry/polygon.h"
#include "engine/geometry/rasterising.h"

#include <opencv2/imgproc.hpp>

#include <ranges>

namespace headroom {

MaskPatch MaskPatch::of(const Mask& mask, Size image)
{
    const RunLengths runs = rasterised(mask, image);
    const Box reach = runs.extent();
    if (reach.area() <= 0)
        return {};
    const cv::Rect window = cv::Rect2d(reach.x, reach.y, reach.width, reach.height);
    MaskPatch patch{cv::Mat::zeros(window.size(), CV_8U), window.tl()};
    runs.forEachStretch([&](auto column, auto top, auto end) {
        for (auto row = static_cast<int>(top); row < end; ++row)
            patch.pixels.at<uchar>(row - window.y, static_cast<int>(column) - window.x) = 255;
    });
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

} // namespace headroom
