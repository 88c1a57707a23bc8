#include "engine/neural/models/dfine/denoising.h"

#include "engine/neural/boxes/anchors.h"
#include "engine/neural/boxes/overlap.h"

namespace headroom {

Denoising Denoising::of(const GroundTruth& truth, std::int64_t classes, Random random)
{
    constexpr double chanceOfAnyLabel = 0.25;
    const Tensor chosen = std::get<0>(
        drawFrom(torch::ones_like(truth.labels, torch::kBool), mostPositives, random).sort());
    const std::int64_t objects = chosen.size(0);
    const std::int64_t groups = objects > 0 ? mostPositives / objects : 0;

    std::vector<std::int64_t> positives;
    std::vector<std::int64_t> otherLabels;
    std::vector<double> shifts; // Of each edge, in halves of the box.
    for (std::int64_t query = 0; query < 2 * groups * objects; ++query) {
        const bool isNear = query / objects % 2 == 0;
        if (isNear)
            positives.push_back(query);
        otherLabels.push_back(
            random.chance(chanceOfAnyLabel)
                ? static_cast<std::int64_t>(random.index(static_cast<std::size_t>(classes)))
                : -1);
        for (int edge = 0; edge < 4; ++edge) {
            const double distance = random.uniform() + (isNear ? 0 : 1);
            shifts.push_back(random.chance(0.5) ? distance : -distance);
        }
    }

    const torch::Device device = chosen.device();
    const Tensor sources = chosen.repeat(2 * groups);
    const Tensor exact = truth.boxes.index_select(0, sources);
    const Tensor noise = torch::tensor(shifts, torch::kFloat).view({-1, 4}).to(device);
    const Tensor others = torch::tensor(otherLabels, torch::kLong).to(device);
    const Tensor noisy = (exact + noise * sizesOf(exact).repeat({1, 2}) / 2).clamp(0, 1);
    return {groups, torch::where(others < 0, truth.labels.index_select(0, sources), others),
            toCentres(noisy).clamp(1e-5, 1 - 1e-5),
            torch::tensor(positives, torch::kLong).to(device), chosen.repeat(groups)};
}

} // namespace headroom
