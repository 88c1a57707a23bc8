#pragma once

#include "engine/geometry/transform.h"

#include <string_view>

namespace headroom {

/// Other training tools read those up to `Bmp`.
enum class ImageFormat { Other, Jpeg, Png, Webp, Tiff, Bmp, Gif, Jpeg2000, Avif, Heic };

/// Goes by the first 32 bytes of a file.
ImageFormat imageFormatOf(std::string_view bytes);

/// What an image file says of itself before it is decoded.
struct ImageHeader {
    Size stored;         ///< Before any turn. Empty if the header does not tell.
    int orientation = 1; ///< As in EXIF, from 1 to 8.
    ImageFormat format = ImageFormat::Other;
    bool isPlain = false;    ///< Surely 8 bits, with no transparency.
    bool isCutShort = false; ///< A JPEG whose end is missing.
    /// The bytes that decoding holds besides the file and the result, at most.
    double scratchPerPixel = 20;

    bool swapsSides() const { return orientation >= 5; }
    Size upright() const { return swapsSides() ? Size{stored.height, stored.width} : stored; }
};

/// Takes any bytes.
ImageHeader readHeader(std::string_view bytes);

/// From the stored image to the upright one, whose size is `upright`.
Transform toUpright(int orientation, Size upright);

} // namespace headroom
