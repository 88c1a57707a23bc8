#pragma once

#include "engine/metrics/evaluator.h"

namespace headroom {

/// By how much a second model's primary metric is higher than a first one's.
struct ScoreGap {
    double value = 0;
    /// Where 95% of the gaps on resampled images lie.
    double low = 0;
    double high = 0;

    bool isMoreThanNoise() const { return low > 0 || high < 0; }
};

/// A paired bootstrap. Both must have processed the same images in the same order.
ScoreGap gapBetween(const Evaluator& first, const Evaluator& second);

} // namespace headroom
