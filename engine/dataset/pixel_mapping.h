#pragma once

#include <array>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

namespace headroom {

/// The values of an image that has more than 8 bits, without the darkest and brightest thousandth.
struct ValueRange {
    /// As it starts, it holds no value, and joining it to another range gives that one.
    double low = HUGE_VAL;
    double high = -HUGE_VAL;

    ValueRange joined(const ValueRange& other) const;
};

/// How such values become 8 bits: linearly, with `black` at 0 and `white` at 255.
struct Levels {
    double black = 0;
    double white = 0;

    /// From 0 to the top of the fewest bits that hold the range. For a range that fills little of
    /// that, as a thermal camera's does, the range itself.
    static Levels suiting(const ValueRange& range);

    /// False if it would turn the image black or white. That image is shown by levels of its own.
    bool suits(const ValueRange& range) const;

    /// Such as "0 as black and 4095 as white".
    std::string describe() const;

    bool operator==(const Levels&) const = default;
};

/// The bands of a TIFF that become red, green and blue, counted from 1.
using Bands = std::array<int, 3>;
inline constexpr Bands firstBands{1, 2, 3};
inline constexpr int mostBands = 512;

/// From "4,3,2", or from one number for a grey picture. Throws for any other text.
Bands parseBands(std::string_view text);
/// Such as "bands 4, 3 and 2 as red, green and blue".
std::string describe(const Bands& bands);

/// How a project's images become 8-bit RGB. The canvas, training and exports all go by it.
struct PixelMapping {
    std::optional<Levels> levels; ///< Set once it has an image of more than 8 bits.
    std::optional<Bands> bands;   ///< If the user has chosen some.

    /// Whether the chosen bands apply to a TIFF that has `count`.
    bool choosesFrom(int count) const;
    /// The range of the bands that are shown, from the range of each band. Empty if there is none.
    std::optional<ValueRange> rangeOf(const std::vector<ValueRange>& ofBands, bool isTiff) const;
    /// For a cache of the pictures that it gives.
    std::string key() const
    {
        return (levels ? levels->describe() : "") + (bands ? describe(*bands) : "");
    }

    bool operator==(const PixelMapping&) const = default;
};

} // namespace headroom
