#include "engine/options/adjustments.h"

#include "engine/text/phrases.h"

namespace headroom {

Settings adjusted(const Settings& initial, const Overrides& adjustments)
{
    Settings settings = withOverrides(initial, adjustments);
    if (settings.learningRate)
        *settings.learningRate *= settings.batchRateFactor() / initial.batchRateFactor();
    return settings;
}

std::string describeAdjustment(const Settings& before, const Settings& after)
{
    std::vector<std::string> changes;
    for (const Option& option : optionTable()) {
        if (option.adjustable && option.get(before) != option.get(after))
            changes.push_back(
                std::format("{} from {} to {}", option.key, option.get(before), option.get(after)));
    }
    std::string text =
        std::format("Adjusted {}.", changes.empty() ? "nothing" : join(changes, ", "));
    if (after.peakLearningRate() != before.peakLearningRate())
        text += std::format(" The peak learning rate is rescaled from {:.3g} to {:.3g}.",
                            before.peakLearningRate(), after.peakLearningRate());
    return text;
}

} // namespace headroom
