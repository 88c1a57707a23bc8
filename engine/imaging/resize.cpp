#include "engine/imaging/resize.h"

#include <opencv2/imgproc.hpp>

#include <cmath>

namespace headroom {

Size scaled(Size size, double factor)
{
    const auto scale = [factor](int side) {
        return std::max(1, static_cast<int>(std::lround(side * factor)));
    };
    return {scale(size.width), scale(size.height)};
}

Size fitted(Size size, int longestSide)
{
    return scaled(size, static_cast<double>(longestSide) / size.longestSide());
}

Size aligned(Size size, int alignment)
{
    const auto align = [alignment](int side) {
        return (side + alignment - 1) / alignment * alignment;
    };
    return {align(size.width), align(size.height)};
}

cv::Mat resized(const cv::Mat& image, Size size)
{
    const bool shrinking = size.width <= image.cols && size.height <= image.rows;
    cv::Mat result;
    cv::resize(image, result, {size.width, size.height}, 0, 0,
               shrinking ? cv::INTER_AREA : cv::INTER_LINEAR);
    return result;
}

cv::Mat padded(const cv::Mat& image, Size canvas)
{
    cv::Mat result(canvas.height, canvas.width, image.type(), cv::Scalar::all(paddingGrey));
    image.copyTo(result(cv::Rect(0, 0, image.cols, image.rows)));
    return result;
}

} // namespace headroom
