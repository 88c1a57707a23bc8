#include "engine/imaging/image_file.h"

#include "engine/core/error.h"
#include "engine/dataset/fingerprint.h"
#include "engine/imaging/image_header.h"
#include "engine/imaging/resize.h"
#include "engine/imaging/to_rgb.h"
#include "engine/system/files.h"
#include "engine/text/text.h"

#include <opencv2/core/utils/logger.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include <mutex>
#include <set>

namespace headroom {

namespace {

constexpr std::int64_t mostPixels = 500'000'000;
constexpr Bytes mostFileBytes = 2 * gibibyte - mebibyte;

void requireSaneSize(Size size, const Path& file)
{
    if (size.pixels() > mostPixels)
        throw badInput(std::format("this image is {}x{}, over the limit of {} megapixels",
                                   size.width, size.height, mostPixels / 1'000'000),
                       file, "split it into smaller images");
}

/// libjpeg leaves mid-grey what a file that was cut short does not reach.
void requireMostRows(const cv::Mat& rgb, const Path& file)
{
    if (cv::norm(rgb.rowRange(rgb.rows / 2, rgb.rows),
                 cv::Mat(rgb.rows - rgb.rows / 2, rgb.cols, CV_8UC3, cv::Scalar::all(128)),
                 cv::NORM_INF) == 0)
        throw badInput("this JPEG is truncated, and half of it or more is missing", file);
}

/// A plain image comes out as RGB, and any other as it is stored.
cv::Mat decode(std::string bytes, const ImageHeader& header, int reduction, const Path& file)
{
    // OpenCV logs to standard output, which belongs to JSON. Failures are thrown below instead.
    static std::once_flag silenced;
    std::call_once(silenced, cv::utils::logging::setLogLevel, cv::utils::logging::LOG_LEVEL_SILENT);

    if (bytes.empty())
        throw badInput("this image file is empty", file);
    requireSaneSize(header.stored, file);
    if (header.isCutShort)
        bytes += "\xFF\xD9";
    cv::Mat image;
    try {
        image = cv::imdecode(cv::Mat(1, static_cast<int>(bytes.size()), CV_8U, bytes.data()),
                             header.isPlain
                                 ? cv::IMREAD_COLOR_RGB | cv::IMREAD_IGNORE_ORIENTATION | reduction
                                 : cv::IMREAD_UNCHANGED);
    } catch (const cv::Exception& exception) {
        throw Error(exception.code == cv::Error::StsNoMem ? Error::Kind::OutOfMemory
                                                          : Error::Kind::BadInput,
                    "cannot decode this image (" + exception.err + ")", file);
    }
    if (image.empty() || image.channels() > 4)
        throw badInput("this is not an image, or it is damaged", file);
    requireSaneSize(sizeOf(image), file);
    if (header.isCutShort)
        requireMostRows(image, file);
    return image;
}

/// The flag for a JPEG's quickest decoding whose divisor `suits`, or 0.
int reductionFor(const ImageHeader& header, const auto& suits)
{
    for (const auto& [divisor, flag] : {std::pair(8, cv::IMREAD_REDUCED_GRAYSCALE_8),
                                        std::pair(4, cv::IMREAD_REDUCED_GRAYSCALE_4),
                                        std::pair(2, cv::IMREAD_REDUCED_GRAYSCALE_2)}) {
        if (header.isJpeg && suits(divisor))
            return flag;
    }
    return 0;
}

cv::Mat upright(cv::Mat image, const ImageHeader& header, const std::optional<Levels>& levels)
{
    if (!header.isPlain)
        image = toRgb(image, levels);
    if (header.isTiff) // Its decoder has turned it.
        return image;
    if (header.swapsSides())
        image = image.t();
    const Point corner = toUpright(header.orientation, {1, 1}).shift;
    if (corner != Point())
        cv::flip(image, image, corner.y == 0 ? 1 : -static_cast<int>(corner.x));
    return image;
}

} // namespace

bool hasImageExtension(const Path& file)
{
    static const std::set<std::string> extensions{".jpg", ".jpeg", ".jfif", ".mpo", ".png", ".bmp",
                                                  ".tif", ".tiff", ".webp", ".pgm", ".ppm"};
    return extensions.contains(caseFolded(toUtf8(file.extension())));
}

std::string readImageBytes(const Path& file)
{
    // cv::imread cannot open non-ASCII paths on Windows.
    requireAtMost(mostFileBytes, file);
    return readFile(file, mostFileBytes);
}

cv::Mat readImage(const Path& file, const std::optional<Levels>& levels)
{
    return readShrunk(file, 1, levels).rgb;
}

ShrunkImage readShrunk(const Path& file, int divisor, const std::optional<Levels>& levels)
{
    std::string bytes = readImageBytes(file);
    const ImageHeader header = readHeader(bytes);
    // The decoder would make a whole pixel of what is left over at an edge, and so shift the rest.
    const int reduction = reductionFor(header, [&](int by) {
        return by <= divisor && header.stored.width % by == 0 && header.stored.height % by == 0;
    });
    const cv::Mat rgb = upright(decode(std::move(bytes), header, reduction, file), header, levels);
    const Size whole = reduction != 0 ? header.upright() : sizeOf(rgb);
    const Size size = scaled(whole, 1.0 / divisor);
    return {size == sizeOf(rgb) ? rgb : resized(rgb, size), whole};
}

ImagePreview decodePreview(std::string bytes, const Path& file)
{
    const ImageHeader header = readHeader(bytes);
    const int reduction = reductionFor(header, [&header](int by) {
        return std::min(header.stored.width, header.stored.height) >=
               by * 3 * int{Fingerprint::side};
    });
    const cv::Mat samples = decode(std::move(bytes), header, reduction, file);
    const cv::Mat rgb = upright(samples, header, {});
    return {rgb, reduction != 0 ? header.upright() : sizeOf(rgb), header.orientation,
            valueRangeOf(samples), header.isCutShort};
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
