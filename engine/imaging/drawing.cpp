#include "engine/imaging/drawing.h"

#include "engine/imaging/class_colours.h"
#include "engine/imaging/mask_pixels.h"

#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <format>
#include <ranges>

namespace headroom {
namespace {

std::string captionOf(const Detection& detection, const std::string& name)
{
    const bool ascii = std::ranges::all_of(name, [](unsigned char byte) { return byte < 128; });
    return std::format("{} {:.2f}", ascii ? name : std::format("#{}", detection.label + 1),
                       detection.score);
}

cv::Scalar scalarOf(std::uint32_t colour)
{
    return cv::Vec3b(static_cast<uchar>(colour >> 16U), static_cast<uchar>(colour >> 8U),
                     static_cast<uchar>(colour));
}

cv::Point pixelAt(Point point)
{
    return {cvFloor(point.x), cvFloor(point.y)};
}

void drawShape(cv::Mat& rgb, const Shape& shape, const Skeleton& skeleton, const cv::Scalar& colour,
               int stroke)
{
    if (const MaskPatch patch = MaskPatch::of(shape.mask(), {rgb.cols, rgb.rows});
        !patch.pixels.empty()) {
        const cv::Mat under = rgb(cv::Rect(patch.origin, patch.pixels.size()));
        cv::Mat(0.6 * under + 0.4 * colour).copyTo(under, patch.pixels);
    }
    if (shape.isStuff())
        return;
    std::vector<cv::Point> corners;
    std::ranges::transform(shape.rotated() ? shape.rectangle().corners() : shape.box.corners(),
                           std::back_inserter(corners), pixelAt);
    cv::polylines(rgb, corners, /*isClosed=*/true, colour,
                  shape.mask().empty() ? 2 * stroke : stroke, cv::LINE_AA);

    for (const auto& [from, to] : bonesOf(shape, skeleton.edges))
        cv::line(rgb, pixelAt(from), pixelAt(to), colour, stroke, cv::LINE_AA);
    for (int index = 0; const Keypoint& keypoint : shape.keypoints()) {
        if (const cv::Scalar own = scalarOf(classColour(index++)); keypoint.visibility > 0) {
            cv::circle(rgb, pixelAt(keypoint.position), 4 * stroke, cv::Scalar::all(0), cv::FILLED,
                       cv::LINE_AA);
            cv::circle(rgb, pixelAt(keypoint.position), 3 * stroke, own, cv::FILLED, cv::LINE_AA);
        }
    }
}

} // namespace

void drawDetections(cv::Mat& rgb, std::span<const Detection> detections,
                    std::span<const std::string> classNames, std::span<const Skeleton> skeletons,
                    std::span<const std::int64_t> trackIds)
{
    const double zoom = std::max(1.0, std::max(rgb.cols, rgb.rows) / 1000.0);
    const int stroke = cvRound(zoom);
    const double fontScale = 0.42 * zoom;
    // The most confident come first, and should end up on top.
    for (const Detection& detection : detections | std::views::reverse) {
        const cv::Scalar colour = scalarOf(classColour(detection.label));
        const auto label = static_cast<std::size_t>(detection.label);
        Box box = detection.shape.box;
        if (detection.shape.isStuff()) {
            const Point middle = detection.shape.mask().middle();
            box = Box::spanning(middle, middle);
        }
        const cv::Rect frame = cv::Rect2d(box.x, box.y, box.width, box.height);
        drawShape(rgb, detection.shape, label < skeletons.size() ? skeletons[label] : Skeleton(),
                  colour, stroke);

        std::string caption = captionOf(detection, classNames[label]);
        if (!trackIds.empty())
            caption += std::format(
                " id {}", trackIds[static_cast<std::size_t>(&detection - detections.data())]);
        int descent = 0;
        const cv::Size text =
            cv::getTextSize(caption, cv::FONT_HERSHEY_SIMPLEX, fontScale, stroke, &descent);
        const cv::Size plate = text + cv::Size(4, descent + 2);
        const cv::Point corner(std::max(0, std::min(frame.x, rgb.cols - plate.width)),
                               std::max(0, frame.y - plate.height));
        cv::rectangle(rgb, cv::Rect(corner, plate), colour, cv::FILLED);
        cv::putText(rgb, caption, corner + cv::Point(2, text.height + 2), cv::FONT_HERSHEY_SIMPLEX,
                    fontScale, cv::Scalar::all(0), stroke, cv::LINE_AA);
    }
}

} // namespace headroom
