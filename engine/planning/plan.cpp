#include "engine/planning/plan.h"

#include <format>

namespace headroom {
namespace {

std::vector<std::pair<std::string, std::string>> leversOf(const Plan& plan)
{
    return {{"device", plan.device.name()},
            {"precision", nameOf(plan.precision)},
            {"the memory layout", plan.channelsLast ? "channels-last" : "channels-first"},
            {"micro-batch", std::to_string(plan.microBatch)},
            {"the head's batch", std::to_string(plan.headBatch)},
            {"recomputation", plan.recompute ? "on" : "off"},
            {"offloading", nameOf(plan.offload)},
            {"threads", std::to_string(plan.threads)},
            {"loader threads", std::to_string(plan.loaderThreads)},
            {"loader depth", std::to_string(plan.loaderDepth)},
            {"the image cache", formatBytes(plan.cache)},
            {"the validation batch", std::to_string(plan.validationBatch)},
            {"validation images read ahead", std::to_string(plan.validationDepth)},
            {"saving in the background", plan.backgroundSave ? "on" : "off"}};
}

} // namespace

std::string nameOf(Offload offload)
{
    if (offload == Offload::Off)
        return "off";
    return offload == Offload::Average ? "average" : "all";
}

std::string describe(const Plan& plan)
{
    std::string text = std::format("{}, {}, micro-batch {}", plan.device.name(),
                                   nameOf(plan.precision), plan.microBatch);
    if (plan.device.hasCards() && plan.headBatch < plan.microBatch)
        text += std::format(" ({} at a time in the head)", plan.headBatch);
    if (!plan.channelsLast)
        text += ", channels-first";
    if (plan.recompute)
        text += ", recomputing activations";
    if (plan.offload != Offload::Off)
        text +=
            plan.offload == Offload::All ? ", optimiser offloaded" : ", averaged weights offloaded";
    if (plan.cache > 0)
        text += std::format(", {} of images cached", formatBytes(plan.cache));
    return text;
}

std::vector<std::string> describeChanges(const Plan& before, const Plan& after)
{
    const auto earlier = leversOf(before);
    std::vector<std::string> changes;
    for (std::size_t index = 0; const auto& [name, value] : leversOf(after)) {
        if (const std::string& was = earlier[index++].second; was != value)
            changes.push_back(std::format("{} from {} to {}", name, was, value));
    }
    return changes;
}

} // namespace headroom
