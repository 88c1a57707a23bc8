#pragma once

#include <string>

namespace headroom {

/// The values of an image that has more than 8 bits, without the darkest and brightest thousandth.
struct ValueRange {
    double low = 0;
    double high = 0;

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

} // namespace headroom
