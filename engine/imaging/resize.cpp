#include "engine/imaging/resize.h"

#include <opencv2/imgproc.hpp>

namespace headroom {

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
