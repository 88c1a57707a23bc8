#include "engine/imaging/drawing.h"

#include "engine/imaging/class_colours.h"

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

} // namespace

void drawDetections(cv::Mat& rgb, std::span<const Detection> detections,
                    std::span<const std::string> classNames)
{
    const double zoom = std::max(1.0, std::max(rgb.cols, rgb.rows) / 1000.0);
    const int stroke = cvRound(zoom);
    const double fontScale = 0.42 * zoom;
    // The most confident come first, and should end up on top.
    for (const Detection& detection : detections | std::views::reverse) {
        const std::uint32_t packed = classColour(detection.label);
        const cv::Scalar colour(packed >> 16U, (packed >> 8U) & 0xFFU, packed & 0xFFU);
        const Box& box = detection.shape.box;
        const cv::Rect frame = cv::Rect2d(box.x, box.y, box.width, box.height);
        cv::rectangle(rgb, frame, colour, 2 * stroke);

        const std::string caption =
            captionOf(detection, classNames[static_cast<std::size_t>(detection.label)]);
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
