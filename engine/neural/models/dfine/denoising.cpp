#include "engine/neural/models/dfine/denoising.h"

#include "engine/neural/boxes/anchors.h"
#include "engine/neural/boxes/box_ops.h"
#include "engine/neural/layers/transfer.h"

namespace headroom::dfine {

Denoising Denoising::of(const Tensor& boxes, const Tensor& labels, std::int64_t classes,
                        Random random)
{
    constexpr double chanceOfAnyLabel = 0.25;
    const Tensor chosen = std::get<0>(
        sampleIndices(torch::ones_like(labels, torch::kBool), mostPositives, random).sort());
    const std::int64_t objects = chosen.size(0);
    const std::int64_t groups = objects > 0 ? mostPositives / objects : 0;

    const auto objectAt = chosen.accessor<std::int64_t, 1>();
    std::vector<std::pair<std::int64_t, std::int64_t>> pairs;
    std::vector<std::int64_t> otherLabels;
    std::vector<double> shifts; // Of each edge, in halves of the box.
    for (std::int64_t query = 0; query < 2 * groups * objects; ++query) {
        const bool isNear = query / objects % 2 == 0;
        if (isNear)
            pairs.emplace_back(query, objectAt[query % objects]);
        otherLabels.push_back(
            random.chance(chanceOfAnyLabel)
                ? static_cast<std::int64_t>(random.index(static_cast<std::size_t>(classes)))
                : -1);
        for (int edge = 0; edge < 4; ++edge) {
            const double distance = random.uniform() + (isNear ? 0 : 1);
            shifts.push_back(random.chance(0.5) ? distance : -distance);
        }
    }

    const Tensor sources = chosen.repeat(2 * groups);
    const Tensor exact = boxes.index_select(0, sources);
    const Tensor noise = torch::tensor(shifts, torch::kFloat).view({-1, 4});
    const Tensor others = torch::tensor(otherLabels, torch::kLong);
    const Tensor noisy = (exact + noise * sizesOf(exact).repeat({1, 2}) / 2).clamp(0, 1);
    return {torch::where(others < 0, labels.index_select(0, sources), others),
            toCentres(noisy).clamp(1e-5, 1 - 1e-5),
            torch::arange(groups).repeat_interleave(2 * objects), std::move(pairs)};
}

DenoisingQueries DenoisingQueries::of(std::span<const Denoising> images, torch::Device device)
{
    const auto padded = [images](Tensor Denoising::* part, double padding) {
        std::vector<Tensor> parts(images.size());
        std::ranges::transform(images, parts.begin(), part);
        return torch::pad_sequence(parts, /*batch_first=*/true, padding);
    };
    const std::vector<Tensor> parts =
        uploadTogether({padded(&Denoising::labels, 0), padded(&Denoising::boxes, 0.5),
                        padded(&Denoising::groups, noGroup)},
                       device);
    return {parts[0], parts[1], parts[2]};
}

DenoisingQueries DenoisingQueries::none(std::int64_t images, torch::Device device)
{
    const Tensor indices = torch::empty({images, 0}, torch::dtype(torch::kLong).device(device));
    return {indices, torch::empty({images, 0, 4}, device), indices};
}

} // namespace headroom::dfine
