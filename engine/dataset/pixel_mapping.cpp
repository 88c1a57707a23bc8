#include "engine/dataset/pixel_mapping.h"

#include "engine/core/error.h"
#include "engine/text/text.h"

#include <algorithm>
#include <cmath>
#include <format>

namespace headroom {

ValueRange ValueRange::joined(const ValueRange& other) const
{
    return {std::min(low, other.low), std::max(high, other.high)};
}

Levels Levels::suiting(const ValueRange& range)
{
    // Floating-point images run up to 1, and sensors have an even number of bits.
    const double bits = std::max(8.0, 2 * std::ceil(std::log2(std::max(range.high, 0.0) + 1) / 2));
    const double white = range.high <= 1 ? 1 : std::exp2(bits) - 1;
    const double span = range.high - range.low;
    if (span > 0 && (range.low < 0 || span < white / 8))
        return {range.low, range.high};
    return {0, white};
}

bool Levels::suits(const ValueRange& range) const
{
    const double span = white - black;
    return range.low > range.high ||
           (range.high >= black + span / 12 && range.high <= white + span);
}

std::string Levels::describe() const
{
    return std::format("{:g} as black and {:g} as white", black, white);
}

Bands parseBands(std::string_view text)
{
    std::vector<std::string> words = split(text, " ,;");
    if (words.size() == 1)
        words = {words[0], words[0], words[0]};
    Bands bands{};
    for (std::size_t index = 0; index < bands.size(); ++index) {
        const double number = words.size() == bands.size() ? numberOrNan(words[index]) : 0;
        if (number != std::floor(number) || number < 1 || number > mostBands)
            throw badInput(std::format("the bands cannot be '{}'", text), {},
                           "give the numbers of the red, green and blue band, such as 4,3,2, or "
                           "one number for a grey picture");
        bands[index] = static_cast<int>(number);
    }
    return bands;
}

std::string describe(const Bands& bands)
{
    if (std::ranges::count(bands, bands[0]) == 3)
        return std::format("band {} as grey", bands[0]);
    return std::format("bands {}, {} and {} as red, green and blue", bands[0], bands[1], bands[2]);
}

bool PixelMapping::choosesFrom(int count) const
{
    return bands && std::ranges::max(*bands) <= count;
}

std::optional<ValueRange> PixelMapping::rangeOf(const std::vector<ValueRange>& ofBands,
                                                bool isTiff) const
{
    std::optional<ValueRange> range;
    for (const int band :
         isTiff&& choosesFrom(static_cast<int>(ofBands.size())) ? *bands : firstBands) {
        if (const auto index = static_cast<std::size_t>(band - 1); index < ofBands.size())
            range = ofBands[index].joined(range.value_or(ofBands[index]));
    }
    return range;
}

} // namespace headroom
