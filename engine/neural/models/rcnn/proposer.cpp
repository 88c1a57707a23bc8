#include "engine/neural/models/rcnn/proposer.h"

#include "engine/neural/boxes/candidates.h"
#include "engine/neural/boxes/overlap.h"
#include "engine/neural/layers/conv_norm.h"
#include "engine/neural/layers/predictors.h"

#include <cmath>

namespace headroom {
namespace {

constexpr std::array aspects{0.5, 1.0, 2.0};
constexpr BoxCoder coder;
constexpr std::int64_t objectness = 4;
constexpr double positiveIou = 0.7;
constexpr double negativeIou = 0.3;
constexpr std::int64_t anchorsToLearn = 256;
constexpr double suppressionIou = 0.7;

/// -> [A, 2]
Tensor sizesFor(const std::vector<double>& sides)
{
    std::vector<double> sizes;
    for (const double side : sides) {
        for (const double aspect : aspects)
            sizes.insert(sizes.end(), {side * std::sqrt(aspect), side / std::sqrt(aspect)});
    }
    return torch::tensor(sizes, torch::kFloat).view({-1, 2});
}

} // namespace

Proposer::Proposer(RcnnDesign design)
    : m_design(std::move(design)), m_layers(addChild<Chain>(*this, "layers"))
{
    m_layers->add<ConvRelu>("conv", ConvShape{m_design.channels, m_design.channels});
    m_layers->add<AnchorPredictor>("predictor", m_design.channels,
                                   sizesFor(m_design.anchorSides.front()).size(0), objectness + 1);
}

Features Proposer::levelsOf(Features features) const
{
    while (features.size() < m_design.anchorSides.size())
        features.push_back(torch::max_pool2d(features.back(), 1, 2));
    return features;
}

Proposer::Anchors Proposer::anchorsOf(const Features& features) const
{
    const torch::NoGradGuard noGrad;
    const std::int64_t stride = m_design.finestStride;
    Anchors anchors{.input = {static_cast<int>(features.front().size(3) * stride),
                              static_cast<int>(features.front().size(2) * stride)}};
    std::vector<Tensor> boxes;
    for (const Tensor& map : levelsOf(features)) {
        const std::size_t level = boxes.size();
        boxes.push_back(anchorsAround(cellCentres(map) * (stride << level),
                                      sizesFor(m_design.anchorSides[level]).to(map.device())));
        anchors.countPerLevel.push_back(boxes.back().size(0));
    }
    anchors.boxes = torch::cat(boxes);
    return anchors;
}

Tensor Proposer::forward(const Features& features) const
{
    Features levels = levelsOf(features);
    for (Tensor& level : levels)
        level = recomputable(*m_layers, level);
    return torch::cat(levels, 1);
}

Tensor Proposer::propose(const Tensor& raw, const Anchors& anchors, std::int64_t count) const
{
    const torch::NoGradGuard noGrad;
    const std::vector<Tensor> rawByLevel = raw.split_with_sizes(anchors.countPerLevel);
    const std::vector<Tensor> anchorsByLevel =
        anchors.boxes.split_with_sizes(anchors.countPerLevel);

    // A box competes within its level only.
    std::vector<Tensor> scores;
    std::vector<Tensor> boxes;
    std::vector<Tensor> levels;
    for (std::size_t level = 0; level < rawByLevel.size(); ++level) {
        const Tensor& own = rawByLevel[level];
        const auto [best, places] =
            own.select(1, objectness).topk(std::min(m_design.candidatesPerLevel, own.size(0)));
        scores.push_back(best);
        boxes.push_back(coder.decode(own.index_select(0, places).slice(1, 0, 4),
                                     anchorsByLevel[level].index_select(0, places)));
        levels.push_back(torch::full_like(places, std::ssize(levels)));
    }
    const auto [width, height] = anchors.input;
    const Tensor whole = torch::tensor({{0, 0, width, height}}, torch::kFloat).to(raw.device());
    const Tensor limit =
        torch::tensor({width, height, width, height}, torch::kFloat).to(raw.device());
    const Tensor clipped = torch::cat(boxes).clamp_min(0).minimum(limit);

    const Tensor order = torch::cat(scores).argsort(/*stable=*/true, 0, /*descending=*/true);
    const Tensor isLarge = (sizesOf(clipped.index_select(0, order)) >= 1).all(1);
    const Tensor usable = order.index_select(0, isLarge.nonzero().flatten());
    const Tensor ranked = clipped.index_select(0, usable);
    const Tensor distinct = distinctBoxes(ranked, torch::cat(levels).index_select(0, usable),
                                          std::ssize(levels), suppressionIou, count);
    // The second stage is never left with nothing to look at.
    const Tensor isLeftEmpty = ~isLarge.any(0, /*keepdim=*/true);
    return torch::cat({ranked.index_select(0, distinct),
                       whole.index_select(0, isLeftEmpty.nonzero().select(1, 0))});
}

NamedTensors Proposer::losses(const Tensor& raw, const Anchors& anchors, const GroundTruth& truth,
                              Random& random)
{
    const AnchorMatch match = matchAnchors(anchors.boxes, truth);
    const Tensor isPositive = match.isBest | (match.iou >= positiveIou);
    const Tensor positives = drawFrom(isPositive, anchorsToLearn / 2, random);
    const Tensor negatives = drawFrom(~(isPositive | match.ignored) & (match.iou < negativeIou),
                                      anchorsToLearn - positives.size(0), random);

    const Tensor ofPositives = raw.index_select(0, positives);
    const Tensor ofNegatives = raw.select(1, objectness).index_select(0, negatives);
    const Tensor wanted =
        coder.encode(truth.boxes.index_select(0, match.object.index_select(0, positives)),
                     anchors.boxes.index_select(0, positives));
    return {{"proposal_object", (torch::softplus(-ofPositives.select(1, objectness)).sum() +
                                 torch::softplus(ofNegatives).sum()) /
                                    anchorsToLearn},
            {"proposal_box", torch::smooth_l1_loss(ofPositives.slice(1, 0, 4), wanted,
                                                   at::Reduction::Sum, 1.0 / 9) /
                                 anchorsToLearn}};
}

} // namespace headroom
