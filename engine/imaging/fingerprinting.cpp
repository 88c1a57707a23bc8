#include "engine/imaging/fingerprinting.h"

#include "engine/core/error.h"
#include "engine/imaging/image_file.h"
#include "engine/system/files.h"

#include <opencv2/imgproc.hpp>
#include <zlib.h>

#include <format>

namespace headroom {

Fingerprint fingerprintOf(std::string digest, const cv::Mat& grey)
{
    // A check sum is enough here, and takes a fraction of the time of a digest.
    const cv::Mat whole = grey.isContinuous() ? grey : grey.clone();
    Fingerprint print{std::move(digest), std::uint64_t{crc32_z(0, whole.data, whole.total())} + 1};

    constexpr int side = Fingerprint::side;
    cv::resize(grey, cv::Mat(side, side, CV_8U, print.grey.data()), {side, side}, 0, 0,
               cv::INTER_AREA);
    return print;
}

std::string differenceFrom(const Image& image, Size size, const Fingerprint& fingerprint)
{
    if (size != image.size)
        return std::format("this image is {}x{} now, but was added at {}x{}", size.width,
                           size.height, image.size.width, image.size.height);
    if (image.fingerprint && !image.fingerprint->isSamePicture(fingerprint))
        return "this file holds a different picture from the one that was added";
    return {};
}

void requireSamePicture(const Image& image)
{
    if (std::error_code unknown; !fs::exists(image.file, unknown) && !unknown)
        throw badInput("this image is missing", image.file);
    if (!image.fingerprint || md5OfFile(image.file) == image.fingerprint->digest)
        return;
    const ImagePreview seen = decodePreview(readImageBytes(image.file), image.file);
    if (const std::string difference =
            differenceFrom(image, seen.size, fingerprintOf({}, seen.grey));
        !difference.empty())
        throw badInput(difference, image.file);
}

FileStamp stampOf(const Path& file)
{
    std::error_code missing;
    return {static_cast<std::int64_t>(fs::file_size(file, missing)),
            fs::last_write_time(file, missing).time_since_epoch().count()};
}

} // namespace headroom
