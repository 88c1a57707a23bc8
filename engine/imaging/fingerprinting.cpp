#include "engine/imaging/fingerprinting.h"

#include "engine/core/error.h"
#include "engine/imaging/image_file.h"
#include "engine/system/files.h"

#include <QCryptographicHash>
#include <QtEndian>

#include <opencv2/imgproc.hpp>

#include <format>

namespace headroom {

Fingerprint fingerprintOf(std::string digest, const cv::Mat& rgb)
{
    QCryptographicHash hash(QCryptographicHash::Md5);
    for (int row = 0; row < rgb.rows; ++row)
        hash.addData(QByteArrayView(rgb.ptr(row), qsizetype{3} * rgb.cols));
    Fingerprint print{std::move(digest), qFromLittleEndian<quint64>(hash.resultView().data())};

    constexpr int side = Fingerprint::side;
    cv::Mat small;
    cv::resize(rgb, small, {side, side}, 0, 0, cv::INTER_AREA);
    const cv::Mat grey(side, side, CV_8U, print.grey.data());
    cv::cvtColor(small, grey, cv::COLOR_RGB2GRAY);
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
            differenceFrom(image, seen.size, fingerprintOf({}, seen.rgb));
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
