#include "engine/imaging/image_file.h"

#include "engine/core/error.h"
#include "engine/core/files.h"
#include "engine/core/text.h"

#include <opencv2/core/utils/logger.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include <limits>
#include <mutex>
#include <set>

namespace headroom {

bool hasImageExtension(const Path& file)
{
    static const std::set<std::string> extensions{".jpg", ".jpeg", ".jfif", ".png", ".bmp",
                                                  ".tif", ".tiff", ".webp", ".pgm", ".ppm"};
    return extensions.contains(folded(toUtf8(file.extension())));
}

cv::Mat readImage(const Path& file)
{
    // OpenCV logs to standard output, which belongs to JSON. Failures are thrown below instead.
    static std::once_flag silenced;
    std::call_once(silenced, cv::utils::logging::setLogLevel, cv::utils::logging::LOG_LEVEL_SILENT);

    // cv::imread cannot open non-ASCII paths on Windows.
    std::string bytes = readFile(file, std::numeric_limits<int>::max());
    if (bytes.empty())
        throw badInput("this image file is empty", file);
    cv::Mat image;
    try {
        image = cv::imdecode(cv::Mat(1, static_cast<int>(bytes.size()), CV_8U, bytes.data()),
                             cv::IMREAD_COLOR_RGB);
    } catch (const cv::Exception& exception) {
        throw Error(exception.code == cv::Error::StsNoMem ? Error::Kind::OutOfMemory
                                                          : Error::Kind::BadInput,
                    "cannot decode this image (" + exception.err + ")", file);
    }
    if (image.empty())
        throw badInput("this is not an image, or it is damaged", file);
    return image;
}

void writeImage(const Path& file, const cv::Mat& rgb)
{
    cv::Mat bgr;
    cv::cvtColor(rgb, bgr, cv::COLOR_RGB2BGR);
    std::vector<uchar> bytes;
    if (!cv::imencode(toUtf8(file.extension()), bgr, bytes))
        throw failure("cannot encode this image", file);
    writeFile(file, std::string(bytes.begin(), bytes.end()));
}

} // namespace headroom
