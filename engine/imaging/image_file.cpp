#include "engine/imaging/image_file.h"

#include "engine/core/error.h"
#include "engine/dataset/fingerprint.h"
#include "engine/imaging/heif_file.h"
#include "engine/imaging/image_header.h"
#include "engine/imaging/resize.h"
#include "engine/imaging/tiff_file.h"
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

constexpr Bytes mostFileBytes = 2 * gibibyte - mebibyte;

void requireSaneSize(Size size, const Path& file)
{
    if (size.pixels() > mostImagePixels)
        throw badInput(std::format("this image is {}x{}, over the limit of {} megapixels",
                                   size.width, size.height, mostImagePixels / 1'000'000),
                       file, "split it into smaller images");
}

/// libjpeg leaves mid-grey what a file that was cut short does not reach.
void requireMostRows(const cv::Mat& image, const Path& file)
{
    if (cv::countNonZero(image.rowRange(image.rows / 2, image.rows).reshape(1) != 128) == 0)
        throw badInput("this JPEG is truncated, and half of it or more is missing", file);
}

cv::Mat decodeWithOpenCv(std::string& bytes, const ImageHeader& header, int flags, const Path& file)
{
    // OpenCV logs to standard output, which belongs to JSON. Failures are thrown instead.
    static std::once_flag silenced;
    std::call_once(silenced, cv::utils::logging::setLogLevel, cv::utils::logging::LOG_LEVEL_SILENT);

    if (header.isCutShort)
        bytes += "\xFF\xD9";
    cv::Mat image =
        cv::imdecode(cv::Mat(1, static_cast<int>(bytes.size()), CV_8U, bytes.data()),
                     header.isPlain ? cv::IMREAD_IGNORE_ORIENTATION | flags : cv::IMREAD_UNCHANGED);
    if (image.empty() || image.channels() > 4)
        throw badInput("this is not an image, or it is damaged", file);
    requireSaneSize(sizeOf(image), file);
    if (header.isCutShort)
        requireMostRows(image, file);
    return image;
}

/// A plain image comes out as OpenCV's `flags` say, and any other as it is stored.
Samples decode(std::string& bytes, const ImageHeader& header, int flags,
               const PixelMapping& mapping, const Path& file)
try {
    if (bytes.empty())
        throw badInput("this image file is empty", file);
    requireSaneSize(header.stored, file);
    if (header.format == ImageFormat::Tiff)
        return TiffFile(bytes, file).read(mapping);
    if (header.format == ImageFormat::Heic || header.format == ImageFormat::Avif)
        return decodeHeif(bytes, file);
    return {decodeWithOpenCv(bytes, header, flags, file)};
} catch (const cv::Exception& exception) {
    throw Error(exception.code == cv::Error::StsNoMem ? Error::Kind::OutOfMemory
                                                      : Error::Kind::BadInput,
                "cannot decode this image (" + exception.err + ")", file);
}

bool isAnimated(std::string& gif)
try {
    std::vector<cv::Mat> frames;
    cv::imdecodemulti(cv::Mat(1, static_cast<int>(gif.size()), CV_8U, gif.data()),
                      cv::IMREAD_UNCHANGED, frames, {0, 2});
    return frames.size() > 1;
} catch (const cv::Exception&) {
    return false;
}

void lookAtTiff(std::string_view bytes, const Samples& shown, const Path& file, ImagePreview& seen)
{
    TiffFile tiff(bytes, file);
    seen.traits.bands = tiff.bandCount();
    seen.traits.hasAlpha = tiff.hasAlpha() && !shown.hadFalseAlpha;
    if (std::ssize(seen.ranges) < tiff.bandCount())
        seen.ranges = tiff.bandRanges();
    seen.traits.pages = tiff.countPages();
    seen.traits.isOrdinary = seen.traits.isOrdinary && tiff.isOrdinary() && seen.traits.pages == 1;
}

/// The flag for a JPEG's quickest decoding whose divisor `suits`, or 0.
int reductionFor(const ImageHeader& header, const auto& suits)
{
    for (const auto& [divisor, flag] : {std::pair(8, cv::IMREAD_REDUCED_GRAYSCALE_8),
                                        std::pair(4, cv::IMREAD_REDUCED_GRAYSCALE_4),
                                        std::pair(2, cv::IMREAD_REDUCED_GRAYSCALE_2)}) {
        if (header.format == ImageFormat::Jpeg && suits(divisor))
            return flag;
    }
    return 0;
}

cv::Mat upright(Samples samples, const ImageHeader& header, const std::optional<Levels>& levels)
{
    cv::Mat image = header.isPlain ? samples.values : toRgb(samples, levels);
    samples = {};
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
    static const std::set<std::string> extensions{
        ".jpg",  ".jpeg", ".jpe",  ".jfif", ".mpo", ".png", ".bmp", ".tif",
        ".tiff", ".btf",  ".webp", ".pbm",  ".pgm", ".ppm", ".pnm", ".gif",
        ".avif", ".heic", ".heif", ".hif",  ".jp2", ".j2k", ".jpf", ".jpx"};
    return extensions.contains(caseFolded(toUtf8(file.extension())));
}

std::string readImageBytes(const Path& file)
{
    // cv::imread cannot open non-ASCII paths on Windows.
    requireAtMost(mostFileBytes, file);
    return readFile(file, mostFileBytes);
}

cv::Mat readImage(const Path& file, const PixelMapping& mapping)
{
    return readShrunk(file, 1, mapping).rgb;
}

ShrunkImage readShrunk(const Path& file, int divisor, const PixelMapping& mapping)
{
    std::string bytes = readImageBytes(file);
    const ImageHeader header = readHeader(bytes);
    // The decoder would make a whole pixel of what is left over at an edge, and so shift the rest.
    const int reduction = reductionFor(header, [&](int by) {
        return by <= divisor && header.stored.width % by == 0 && header.stored.height % by == 0;
    });
    const cv::Mat rgb =
        upright(decode(bytes, header, cv::IMREAD_COLOR_RGB | reduction, mapping, file), header,
                mapping.levels);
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

    // A JPEG stores its brightness by itself, so its colours need not be decoded.
    const int colours =
        header.format == ImageFormat::Jpeg ? cv::IMREAD_GRAYSCALE : cv::IMREAD_COLOR_RGB;
    const Samples samples = decode(bytes, header, colours | reduction, {}, file);
    const cv::Mat picture = upright(samples, header, {});
    cv::Mat grey = picture;
    if (picture.channels() > 1)
        cv::cvtColor(picture, grey, cv::COLOR_RGB2GRAY);
    ImagePreview seen{grey,
                      reduction != 0 ? header.upright() : sizeOf(grey),
                      {.format = header.format,
                       .orientation = header.orientation,
                       .isCutShort = header.isCutShort},
                      samples.ranges()};
    seen.traits.isOrdinary =
        header.orientation == 1 && seen.ranges.empty() && header.format <= ImageFormat::Bmp;
    if (header.format == ImageFormat::Tiff)
        lookAtTiff(bytes, samples, file, seen);
    else if (header.format == ImageFormat::Gif && isAnimated(bytes))
        seen.traits.pages = 2;
    return seen;
}

int pagesOf(const Path& file)
try {
    return imageFormatOf(readFile(file, 32)) == ImageFormat::Tiff
               ? TiffFile(readImageBytes(file), file).countPages()
               : 1;
} catch (const Error&) {
    return 1;
}

Samples decodeSamples(std::string bytes, const Path& file)
{
    ImageHeader header = readHeader(bytes);
    header.isPlain = false;
    header.isCutShort = false;
    return decode(bytes, header, 0, {}, file);
}

std::string encodePng(const cv::Mat& grey)
{
    std::vector<uchar> bytes;
    cv::imencode(".png", grey, bytes);
    return {bytes.begin(), bytes.end()};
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
