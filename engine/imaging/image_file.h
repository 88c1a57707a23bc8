#pragma once

#include "engine/core/path.h"
#include "engine/dataset/pixel_mapping.h"
#include "engine/geometry/box.h"
#include "engine/imaging/image_header.h"
#include "engine/imaging/to_rgb.h"

#include <opencv2/core/mat.hpp>

#include <optional>

namespace headroom {

inline constexpr std::int64_t mostImagePixels = 500'000'000;

/// Goes by the extension alone; the decoder goes by the content alone.
bool hasImageExtension(const Path& file);

/// Decodes to upright 8-bit RGB. The window, the trainer and the predictor all see images
/// through this one function. See `toRgb` for the levels.
cv::Mat readImage(const Path& file, const PixelMapping& mapping = {});

struct ShrunkImage {
    cv::Mat rgb;
    Size whole; ///< The upright image's own size, all of which `rgb` spans.
};

/// `readImage` with its sides divided by a power of two. A JPEG is shrunk as it is decoded, which
/// is quicker but gives slightly other pixels, so this is for training only.
ShrunkImage readShrunk(const Path& file, int divisor, const PixelMapping& mapping = {});

/// What only decoding a file tells, besides its pixels.
struct ImageTraits {
    ImageFormat format = ImageFormat::Other;
    int orientation = 1;
    int bands = 0; ///< Of a TIFF; see `TiffFile::bandCount`.
    int pages = 1; ///< The first is used. For an animated GIF, it is 2 however many there are.
    bool hasAlpha = false;  ///< Of a TIFF: one of its bands is transparency.
    bool isOrdinary = true; ///< Other tools can be trusted to see the same picture in it.
    bool isCutShort = false;
};

/// A quick look at an image file, which fails exactly where `readImage` would.
struct ImagePreview {
    cv::Mat grey; ///< Upright, and perhaps reduced.
    Size size;
    ImageTraits traits;
    std::vector<ValueRange> ranges; ///< That of each band. Empty for 8 bits.
};

std::string readImageBytes(const Path& file);
ImagePreview decodePreview(std::string bytes, const Path& file);

/// Of a TIFF, without decoding any. 1 for any other file, also one that cannot be read.
int pagesOf(const Path& file);

/// The values of a picture that holds numbers rather than a scene, such as a mask. It is not
/// turned.
Samples decodeSamples(std::string bytes, const Path& file);

/// The bytes of a PNG file with the values of a grey picture.
std::string encodePng(const cv::Mat& grey);

/// Encodes 8-bit RGB in the format that the extension names.
void writeImage(const Path& file, const cv::Mat& rgb);

inline Size sizeOf(const cv::Mat& image)
{
    return {image.cols, image.rows};
}

} // namespace headroom
