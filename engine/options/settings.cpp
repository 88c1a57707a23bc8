#include "engine/options/settings.h"

#include "engine/text/phrases.h"

#include <algorithm>
#include <cmath>

namespace headroom {
namespace {

constexpr std::int64_t leastSteps = 400;

Augmentation presetNamed(std::string_view name)
{
    // Seen from straight above, nothing has an up. Stains and lamps vary more than daylight does.
    if (name == "aerial")
        return {.flip = 0.5,
                .flipVertical = 0.5,
                .quarterTurn = 0.5,
                .hue = 5,
                .blur = 0.1,
                .noise = 0.1};
    if (name == "microscope")
        return {.flip = 0.5,
                .flipVertical = 0.5,
                .quarterTurn = 0.5,
                .hue = 12,
                .blur = 0.2,
                .noise = 0.2};
    return {.flip = 0.5};
}

} // namespace

const CatalogueEntry& Settings::entry() const
{
    return model == "auto" ? usualModelFor(task) : catalogueEntry(model);
}

TaskKind Settings::effectiveTask() const
{
    const ModelAlias* alias = findAlias(model);
    if (alias && (task == TaskKind::Boxes || task == alias->task))
        return alias->task;
    if (!alias && entry().offers(task))
        return task;
    if (task == TaskKind::Boxes)
        return entry().tasks.front();
    std::vector<std::string> others = modelNames();
    std::erase_if(others,
                  [this](const std::string& name) { return !catalogueEntry(name).offers(task); });
    throw badInput(std::format("{} cannot learn the task {}", model, nameOf(task)), {},
                   "choose another task (--task), or one of the models " + join(others, ", "));
}

InputView Settings::view() const
{
    return {size, tile > 0 ? std::optional(tile) : std::nullopt, entry().sizeMultiple};
}

double Settings::batchRateFactor() const
{
    // The usual rules: linear in the batch for SGD, its square root for Adam. Neither holds for
    // very large batches.
    const double growth =
        std::clamp(batch / 8.0, entry().recipe.slowsForSmallBatches ? 0.0 : 1.0, 8.0);
    return optimizer == "sgd" ? growth : std::sqrt(growth);
}

double Settings::peakLearningRate() const
{
    const double forAdam = entry().recipe.learningRate;
    return learningRate.value_or((optimizer == "sgd" ? 10 : 1) * forAdam * batchRateFactor());
}

double Settings::effectiveBackboneRate(std::optional<double> kernelScale) const
{
    const Recipe& recipe = entry().recipe;
    return backboneRate.value_or(recipe.backboneRate * (kernelScale && recipe.kernelScale
                                                            ? *kernelScale / *recipe.kernelScale
                                                            : 1));
}

Augmentation Settings::augmentation() const
{
    const Augmentation preset = presetNamed(augment);
    // Either flip makes a mirror image, so what rules out the one rules out the other.
    return {flip.value_or(preset.flip),
            flipVertical.value_or(flip == 0 ? 0 : preset.flipVertical),
            quarterTurn.value_or(preset.quarterTurn),
            hue.value_or(preset.hue),
            blur.value_or(preset.blur),
            noise.value_or(preset.noise)};
}

bool Settings::isMultiScale() const
{
    return !view().isTiled() &&
           (multiScale == "auto" ? entry().recipe.multiScale : multiScale == "on");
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
