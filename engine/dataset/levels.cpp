#include "engine/dataset/levels.h"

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
    return range.high >= black + span / 12 && range.high <= white + span;
}

std::string Levels::describe() const
{
    return std::format("{:g} as black and {:g} as white", black, white);
}

} // namespace headroom
