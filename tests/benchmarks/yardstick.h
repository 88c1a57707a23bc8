#pragma once

#include "engine/core/random.h"
#include "engine/core/stopwatch.h"

#include <algorithm>
#include <cmath>

namespace headroom::test {

/// `seconds` as a multiple of what this machine takes to sort a million numbers, so that a limit
/// means the same on a slow machine as on a fast one.
inline double inSorts(double seconds)
{
    static const double perSort = [] {
        double best = HUGE_VAL;
        for (Random random{1}; [[maybe_unused]] const int attempt : {1, 2, 3}) {
            std::vector<double> numbers(1'000'000);
            std::ranges::generate(numbers, [&random] { return random.uniform(); });
            const Stopwatch stopwatch;
            std::ranges::sort(numbers);
            best = std::min(best, stopwatch.seconds());
        }
        return best;
    }();
    return seconds / perSort;
}

} // namespace headroom::test
