#pragma once

#include "engine/dataset/dataset.h"

namespace cv {
class Mat;
}

// Whether a file still holds the picture that was labelled.
namespace headroom {

/// From the MD5 of a file and its `decodePreview`.
Fingerprint fingerprintOf(std::string digest, const cv::Mat& grey);

/// Why a file of that size and fingerprint is not `image`, or nothing if it is. An image with no
/// fingerprint is known by its size alone.
std::string differenceFrom(const Image& image, Size size, const Fingerprint& fingerprint);

/// Throws if the file cannot be read or holds another picture. It is decoded only if its bytes
/// have changed.
void requireSamePicture(const Image& image);

/// A file's size and time, which change when it does.
using FileStamp = std::pair<std::int64_t, std::int64_t>;
FileStamp stampOf(const Path& file);

} // namespace headroom
