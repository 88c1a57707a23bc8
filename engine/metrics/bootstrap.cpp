#include "engine/metrics/bootstrap.h"

#include "engine/core/random.h"

namespace headroom {

ScoreGap gapBetween(const Evaluator& first, const Evaluator& second)
{
    constexpr std::size_t resampleCount = 400;
    constexpr std::size_t leastImages = 5; // Fewer have too few resamples to show any noise.
    const Scores scores = first.evaluate();
    const double gap = second.evaluate().primary() - scores.primary();
    if (scores.images < leastImages)
        return {gap, -1, 1};

    Random random{0};
    std::vector<Resample> resamples(resampleCount, Resample(scores.images));
    for (Resample& times : resamples) {
        for (std::size_t draw = 0; draw < scores.images; ++draw)
            ++times[random.index(scores.images)];
    }
    std::vector<double> gaps = second.primaryOfEach(resamples);
    std::ranges::transform(gaps, first.primaryOfEach(resamples), gaps.begin(), std::minus());
    std::ranges::sort(gaps);
    return {gap, gaps[resampleCount / 40], gaps[resampleCount - 1 - resampleCount / 40]};
}

} // namespace headroom
