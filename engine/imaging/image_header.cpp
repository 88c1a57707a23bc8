#include "engine/imaging/image_header.h"

#include "engine/imaging/heif_file.h"
#include "engine/imaging/tiff_file.h"

#include <array>
#include <limits>

namespace headroom {

namespace {

using namespace std::string_view_literals;

/// Reads as zeros beyond its end.
struct ByteView {
    std::string_view bytes;
    bool bigEndian = true;

    std::size_t number(std::size_t at, std::size_t length) const
    {
        if (at > bytes.size() || length > bytes.size() - at)
            return 0;
        std::size_t value = 0;
        for (std::size_t index = 0; index < length; ++index)
            value = value * 256 + static_cast<unsigned char>(
                                      bytes[at + (bigEndian ? index : length - 1 - index)]);
        return value;
    }

    std::string_view part(std::size_t at, std::size_t length) const
    {
        return bytes.substr(std::min(at, bytes.size()), length);
    }
};

Size sizeFrom(std::size_t width, std::size_t height)
{
    constexpr std::size_t most = std::numeric_limits<int>::max();
    return {static_cast<int>(std::min(width, most)), static_cast<int>(std::min(height, most))};
}

/// From an EXIF block.
int orientationIn(std::string_view block)
{
    constexpr std::size_t orientationTag = 274;
    if (block.starts_with("Exif\0\0"sv))
        block.remove_prefix(6);
    const ByteView view{block, block.starts_with("MM")};
    const std::size_t directory = view.number(4, 4);
    for (std::size_t index = 0; index < std::min<std::size_t>(view.number(directory, 2), 512);
         ++index) {
        const std::size_t entry = directory + 2 + 12 * index;
        const std::size_t value = view.number(entry + 8, view.number(entry + 2, 2) == 3 ? 2 : 4);
        if (view.number(entry, 2) == orientationTag && value >= 1 && value <= 8)
            return static_cast<int>(value);
    }
    return 1;
}

/// A progressive file is held whole, at two bytes per sample, until its last scan.
double progressiveScratch(const ByteView& frame)
{
    std::size_t samples = 0;
    std::size_t samplesOfFinest = 1;
    for (std::size_t component = 0; component < frame.number(5, 1); ++component) {
        const std::size_t factors = frame.number(7 + 3 * component, 1);
        samples += factors / 16 * (factors % 16);
        samplesOfFinest = std::max(samplesOfFinest, factors / 16 * (factors % 16));
    }
    return 2 * static_cast<double>(samples) / static_cast<double>(samplesOfFinest);
}

ImageHeader jpegHeader(const ByteView& view)
{
    ImageHeader header{.isPlain = true, .scratchPerPixel = 6};
    bool hasExif = false;
    for (std::size_t at = 2; (at = view.bytes.find('\xFF', at)) != std::string_view::npos;) {
        const std::size_t marker = view.number(at + 1, 1);
        if (marker == 0xFF || marker <= 1 || (marker >= 0xD0 && marker <= 0xD9)) {
            ++at;
            continue;
        }
        const std::size_t length = std::max<std::size_t>(view.number(at + 2, 2), 2);
        const ByteView segment{view.part(at + 4, length - 2)};
        if (marker == 0xDA) {
            header.isCutShort = view.bytes.find("\xFF\xD9", at) == std::string_view::npos;
            break;
        }
        if (marker == 0xE1 && !hasExif && segment.bytes.starts_with("Exif")) {
            hasExif = true;
            header.orientation = orientationIn(segment.bytes);
        } else if (marker / 16 == 0xC && marker != 0xC4 && marker != 0xC8 && marker != 0xCC) {
            header.stored = sizeFrom(segment.number(3, 2), segment.number(1, 2));
            header.scratchPerPixel = marker % 4 == 2 ? progressiveScratch(segment) : 0;
        }
        at += 2 + length;
    }
    return header;
}

ImageHeader pngHeader(const ByteView& view)
{
    const bool isDeep = view.number(24, 1) > 8;
    ImageHeader header{.stored = sizeFrom(view.number(16, 4), view.number(20, 4)),
                       .isPlain = !isDeep && view.number(25, 1) < 4};
    for (std::size_t at = 8; at < view.bytes.size(); at += 12 + view.number(at, 4)) {
        if (view.part(at + 4, 4) == "tRNS")
            header.isPlain = false;
        else if (view.part(at + 4, 4) == "eXIf")
            header.orientation = orientationIn(view.part(at + 8, view.number(at, 4)));
    }
    header.scratchPerPixel = header.isPlain ? 0 : 4 + (isDeep ? 8 : 0);
    return header;
}

ImageHeader webpHeader(const ByteView& view)
{
    ImageHeader header{.scratchPerPixel = 8};
    constexpr std::size_t sides = 1U << 14U;
    if (view.part(12, 4) == "VP8X")
        header.stored = sizeFrom(view.number(24, 3) + 1, view.number(27, 3) + 1);
    else if (view.part(12, 4) == "VP8L")
        header.stored =
            sizeFrom(view.number(21, 4) % sides + 1, view.number(21, 4) / sides % sides + 1);
    else
        header.stored = sizeFrom(view.number(26, 2) % sides, view.number(28, 2) % sides);
    for (std::size_t at = 12; at < view.bytes.size();
         at += 8 + (view.number(at + 4, 4) + 1) / 2 * 2) {
        if (view.part(at, 4) == "EXIF")
            header.orientation = orientationIn(view.part(at + 8, view.number(at + 4, 4)));
    }
    return header;
}

ImageHeader jpeg2000Header(const ByteView& view)
{
    const std::size_t at = view.bytes.find("\xFF\x4F\xFF\x51");
    return {.stored = at == std::string_view::npos
                          ? Size()
                          : sizeFrom(view.number(at + 8, 4) - view.number(at + 16, 4),
                                     view.number(at + 12, 4) - view.number(at + 20, 4)),
            .scratchPerPixel = 32};
}

ImageHeader bmpHeader(const ByteView& view)
{
    const bool isOld = view.number(14, 4) == 12;
    // A negative height means that the top row comes first.
    const std::size_t height = isOld ? view.number(20, 2) : view.number(22, 4);
    return {.stored = sizeFrom(view.number(18, isOld ? 2 : 4),
                               std::min(height, (std::size_t{1} << 32U) - height)),
            .isPlain = true,
            .scratchPerPixel = 0};
}

ImageHeader headerIn(ImageFormat format, std::string_view bytes)
{
    const ByteView littleEndian{bytes, false};
    switch (format) {
    case ImageFormat::Jpeg:
        return jpegHeader({bytes});
    case ImageFormat::Png:
        return pngHeader({bytes});
    case ImageFormat::Webp:
        return webpHeader(littleEndian);
    case ImageFormat::Tiff:
        return tiffHeader(bytes);
    case ImageFormat::Bmp:
        return bmpHeader(littleEndian);
    case ImageFormat::Gif:
        return {sizeFrom(littleEndian.number(6, 2), littleEndian.number(8, 2))};
    case ImageFormat::Jpeg2000:
        return jpeg2000Header({bytes});
    case ImageFormat::Avif:
    case ImageFormat::Heic:
        return heifHeader(bytes);
    case ImageFormat::Other:
        break;
    }
    return {};
}

} // namespace

ImageFormat imageFormatOf(std::string_view bytes)
{
    using enum ImageFormat;
    struct Signature {
        std::size_t at;
        std::string_view bytes;
        ImageFormat format;
    };
    static constexpr auto signatures = std::to_array<Signature>({{0, "\xFF\xD8", Jpeg},
                                                                 {0, "\x89PNG", Png},
                                                                 {8, "WEBP", Webp},
                                                                 {0, "II*\0"sv, Tiff},
                                                                 {0, "MM\0*"sv, Tiff},
                                                                 {0, "II+\0"sv, Tiff},
                                                                 {0, "MM\0+"sv, Tiff},
                                                                 {0, "BM", Bmp},
                                                                 {0, "GIF8", Gif},
                                                                 {4, "jP  ", Jpeg2000},
                                                                 {0, "\xFF\x4F\xFF\x51", Jpeg2000},
                                                                 {4, "ftypavi", Avif},
                                                                 {4, "ftyphei", Heic},
                                                                 {4, "ftyphev", Heic},
                                                                 {4, "ftypmif", Heic},
                                                                 {4, "ftypmsf", Heic}});
    for (const Signature& signature : signatures) {
        if (ByteView{bytes}.part(signature.at, signature.bytes.size()) == signature.bytes)
            return signature.format;
    }
    return Other;
}

ImageHeader readHeader(std::string_view bytes)
{
    const ImageFormat format = imageFormatOf(bytes);
    ImageHeader header = headerIn(format, bytes);
    header.format = format;
    return header;
}

Transform toUpright(int orientation, Size upright)
{
    const bool mirrors = orientation % 4 >= 2;
    const bool flips = (orientation - 1) % 4 >= 2;
    const Point signs{mirrors ? -1.0 : 1.0, flips ? -1.0 : 1.0};
    const Point shift{mirrors ? upright.width : 0.0, flips ? upright.height : 0.0};
    return orientation >= 5 ? Transform{{}, shift, signs} : Transform{signs, shift};
}

} // namespace headroom
