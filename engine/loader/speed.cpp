#include "engine/loader/speed.h"

#include "engine/core/stopwatch.h"
#include "engine/imaging/image_file.h"
#include "engine/imaging/sample_images.h"
#include "engine/loader/augmentation.h"

#include <opencv2/imgcodecs.hpp>

namespace headroom {
namespace {

/// The first call, which loads code, is not timed.
double secondsPerPixel(Size size, const auto& work)
{
    work();
    const Stopwatch stopwatch;
    work();
    return stopwatch.seconds() / static_cast<double>(size.pixels());
}

} // namespace

LoaderSpeed measureLoaderSpeed()
{
    const cv::Mat rgb = drawSampleScene(0).rgb;
    std::vector<uchar> jpeg;
    cv::imencode(".jpg", rgb, jpeg);

    const Size size = scaled(sizeOf(rgb), 0.7);
    cv::Mat canvas(size.height, size.width, CV_8UC3);
    const Placement placement{{{}, canvas.size()}, {{}, rgb.size()}, size};
    return {secondsPerPixel(sizeOf(rgb), [&] { cv::imdecode(jpeg, cv::IMREAD_COLOR_RGB); }),
            secondsPerPixel(size, [&] { placePixels(rgb, placement, canvas); })};
}

} // namespace headroom
