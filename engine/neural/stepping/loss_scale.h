#pragma once

#include <algorithm>

namespace headroom {

/// What the loss is multiplied by in fp16, so that small gradients do not vanish.
struct LossScale {
    double value = 1024;
    int updatesAtValue = 0;

    /// After an update whose gradient was computed at `used`, to which `value` may have had to
    /// back off. A long time without that doubles it.
    void advance(double used)
    {
        constexpr int updatesBeforeDoubling = 500;
        constexpr double largest = 65'536;
        if (used != value)
            *this = {used};
        else if (++updatesAtValue == updatesBeforeDoubling)
            *this = {std::min(2 * value, largest)};
    }

    bool operator==(const LossScale&) const = default;
};

} // namespace headroom
