#include "engine/imaging/image_header.h"

#include <limits>
#include <map>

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

enum Tag : std::size_t { Width = 256, Height = 257, Bits = 258, Orientation = 274, Channels = 277 };

/// The first number of each entry in the first directory of a TIFF file or an EXIF block.
std::map<std::size_t, std::size_t> tagsOf(std::string_view block)
{
    if (block.starts_with("Exif\0\0"sv))
        block.remove_prefix(6);
    const ByteView view{block, block.starts_with("MM")};
    const std::size_t directory = view.number(4, 4);
    std::map<std::size_t, std::size_t> tags;
    for (std::size_t index = 0; index < std::min<std::size_t>(view.number(directory, 2), 512);
         ++index) {
        const std::size_t entry = directory + 2 + 12 * index;
        const std::size_t length = view.number(entry + 2, 2) == 3 ? 2 : 4;
        const bool isInline = view.number(entry + 4, 4) * length <= 4;
        tags.emplace(view.number(entry, 2),
                     view.number(isInline ? entry + 8 : view.number(entry + 8, 4), length));
    }
    return tags;
}

int orientationIn(std::string_view block)
{
    const std::size_t value = tagsOf(block)[Orientation];
    return value >= 1 && value <= 8 ? static_cast<int>(value) : 1;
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
    ImageHeader header{.isJpeg = true, .isPlain = true, .scratchPerPixel = 6};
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

ImageHeader tiffHeader(std::string_view bytes)
{
    auto tags = tagsOf(bytes);
    ImageHeader header{.stored = sizeFrom(tags[Width], tags[Height]),
                       .orientation = orientationIn(bytes),
                       .isTiff = true};
    // The samples as they are stored, a strip of them that may be the whole image, and a copy.
    if (tags[Bits] > 0)
        header.scratchPerPixel =
            4 + static_cast<double>(std::clamp<std::size_t>(tags[Channels], 1, 4) *
                                    std::clamp<std::size_t>(tags[Bits], 8, 64)) /
                    4;
    return header;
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

} // namespace

ImageHeader readHeader(std::string_view bytes)
{
    if (bytes.starts_with("\xFF\xD8"))
        return jpegHeader({bytes});
    if (bytes.starts_with("\x89PNG"))
        return pngHeader({bytes});
    if (bytes.starts_with("RIFF") && ByteView{bytes}.part(8, 4) == "WEBP")
        return webpHeader({bytes, false});
    if (bytes.starts_with("II*\0"sv) || bytes.starts_with("MM\0*"sv))
        return tiffHeader(bytes);
    return bytes.starts_with("BM") ? bmpHeader({bytes, false}) : ImageHeader();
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
