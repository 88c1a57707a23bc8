#include "engine/imaging/png_palette.h"

#include "engine/imaging/image_header.h"

#include <QtEndian>

#include <zlib.h>

namespace headroom {

std::optional<PalettePng> PalettePng::of(std::string bytes)
{
    constexpr std::size_t firstChunk = 8;
    constexpr std::size_t colourType = 25;
    // A chunk is its length, its name, its data and a checksum.
    constexpr std::size_t field = 4;
    if (imageFormatOf(bytes) != ImageFormat::Png || bytes.size() <= colourType ||
        bytes[colourType] != 3)
        return std::nullopt;
    for (std::size_t at = firstChunk, length = 0; at + 3 * field <= bytes.size();
         at += 3 * field + length) {
        length = qFromBigEndian<quint32>(&bytes[at]);
        if (bytes.compare(at + field, field, "PLTE") != 0 || at + 3 * field + length > bytes.size())
            continue;
        PalettePng png;
        for (std::size_t index = 0; index < length / 3; ++index) {
            char* entry = &bytes[at + 2 * field + 3 * index];
            png.colours.push_back(static_cast<int>(qFromBigEndian<quint32>(entry) >> 8U));
            std::fill_n(entry, 3, static_cast<char>(index));
        }
        const auto* checked = reinterpret_cast<const Bytef*>(&bytes[at + field]);
        qToBigEndian(static_cast<quint32>(crc32_z(0, checked, field + length)),
                     &bytes[at + 2 * field + length]);
        png.withGreyPalette = std::move(bytes);
        return png;
    }
    return std::nullopt;
}

} // namespace headroom
