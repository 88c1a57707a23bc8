#include "engine/neural/models/rcnn/proposer.h"

#include "engine/metrics/suppression.h"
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

    std::vector<Detection> candidates;
    for (std::size_t level = 0; level < rawByLevel.size(); ++level) {
        const Tensor boxes = coder.decode(rawByLevel[level].slice(1, 0, 4), anchorsByLevel[level]);
        for (const Detection& found : bestCandidates(rawByLevel[level].slice(1, objectness), boxes,
                                                     m_design.candidatesPerLevel)) {
            // With its level for a label, a box competes within that level only.
            const Box box = intersection(found.box, Box::covering(anchors.input));
            if (std::min(box.width, box.height) >= 1)
                candidates.push_back({box, static_cast<int>(level), found.score});
        }
    }

    std::vector<Box> boxes;
    for (const Detection& survivor :
         suppressOverlaps(std::move(candidates), {.maxIou = suppressionIou,
                                                  .leastScore = -HUGE_VAL,
                                                  .maxCount = static_cast<std::size_t>(count),
                                                  .voting = false}))
        boxes.push_back(survivor.box);
    // The second stage is never left with nothing to look at.
    if (boxes.empty())
        boxes.push_back(Box::covering(anchors.input));
    return toCorners(boxes).to(raw.device());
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
