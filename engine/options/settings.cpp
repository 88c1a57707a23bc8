#include "engine/options/settings.h"

#include <algorithm>
#include <cmath>

namespace headroom {
namespace {

constexpr std::int64_t leastSteps = 400;

} // namespace

InputView Settings::view() const
{
    return {size, tile > 0 ? std::optional(tile) : std::nullopt,
            catalogueEntry(model).sizeMultiple};
}

double Settings::batchRateFactor() const
{
    // The usual rules: linear in the batch for SGD, its square root for Adam. Neither holds for
    // very large batches.
    const double growth = std::min(batch / 8.0, 8.0);
    return optimizer == "sgd" ? growth : std::sqrt(growth);
}

double Settings::peakLearningRate() const
{
    const double forAdam = catalogueEntry(model).recipe.learningRate;
    return learningRate.value_or((optimizer == "sgd" ? 10 : 1) * forAdam * batchRateFactor());
}

double Settings::effectiveBackboneRate() const
{
    return backboneRate.value_or(catalogueEntry(model).recipe.backboneRate);
}

bool Settings::isMultiScale() const
{
    return !view().isTiled() &&
           (multiScale == "auto" ? catalogueEntry(model).recipe.multiScale : multiScale == "on");
}

double Settings::effectiveWeightDecay() const
{
    return weightDecay.value_or(optimizer == "sgd" ? 0.0005 : 0.05);
}

int Settings::effectivePatience() const
{
    return patience.value_or(steps ? 0 : 20);
}

int Settings::effectiveEpochs(std::int64_t epochSamples) const
{
    const std::int64_t forLeastSteps = (leastSteps * batch + epochSamples - 1) / epochSamples;
    return epochs.value_or(
        static_cast<int>(std::clamp<std::int64_t>(forLeastSteps, usualEpochs, 100'000)));
}

int Settings::effectiveValidateEvery(std::int64_t epochSamples) const
{
    return validateEvery.value_or(epochs || steps ? 1
                                                  : effectiveEpochs(epochSamples) / usualEpochs);
}

} // namespace headroom
