#include "engine/neural/models/rcnn/rpn.h"

#include "engine/neural/boxes/box_ops.h"
#include "engine/neural/boxes/candidates.h"
#include "engine/neural/layers/conv_norm.h"
#include "engine/neural/layers/output_convs.h"
#include "engine/neural/layers/transfer.h"

#include <cmath>

namespace headroom::rcnn {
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

/// One image's proposals. `ranked`, [K, 4], is best first, and `levels`, [K], says where each is
/// from.
Tensor distinctAmong(const Tensor& ranked, const Tensor& levels,
                     const RegionProposalNetwork::Anchors& anchors, std::int64_t count)
{
    const auto [width, height] = anchors.input;
    const Tensor clipped =
        ranked.clamp_min(0).minimum(torch::tensor({width, height, width, height}, torch::kFloat));
    const Tensor isLarge = (sizesOf(clipped) >= 1).all(1);
    const Tensor usable = isLarge.nonzero().flatten();
    const Tensor boxes = clipped.index_select(0, usable);
    // A box competes within its level only.
    const Tensor distinct = batchedNms(boxes, levels.index_select(0, usable),
                                       std::ssize(anchors.countPerLevel), suppressionIou, count);

    // The second stage is never left with nothing to look at.
    const Tensor whole = torch::tensor({{0, 0, width, height}}, torch::kFloat);
    const Tensor isLeftEmpty = ~isLarge.any(0, /*keepdim=*/true);
    return torch::cat({boxes.index_select(0, distinct),
                       whole.index_select(0, isLeftEmpty.nonzero().select(1, 0))});
}

/// The image and the anchor of each positive that is drawn, and of each negative. Both are [2, K].
std::vector<Tensor> drawAnchors(const AnchorMatch& match, std::span<Random> randoms)
{
    const Tensor isPositive = match.isBest | (match.iou >= positiveIou);
    const Tensor isNegative = ~(isPositive | match.ignored) & (match.iou < negativeIou);
    const Tensor kinds = torch::stack({isPositive, isNegative}).cpu();
    std::vector<Tensor> positives;
    std::vector<Tensor> negatives;
    for (std::int64_t image = 0; Random& random : randoms) {
        const auto draw = [&](std::int64_t kind, std::int64_t count) {
            const Tensor drawn = sampleIndices(kinds[kind][image], count, random);
            return torch::stack({torch::full_like(drawn, image), drawn});
        };
        positives.push_back(draw(0, anchorsToLearn / 2));
        negatives.push_back(draw(1, anchorsToLearn - positives.back().size(1)));
        ++image;
    }
    return uploadTogether({torch::cat(positives, 1), torch::cat(negatives, 1)}, match.iou.device());
}

} // namespace

RegionProposalNetwork::RegionProposalNetwork(RcnnDesign design)
    : m_design(std::move(design)), m_layers(addChild<Sequential>(*this, "layers"))
{
    m_layers->add<ConvRelu>("conv", ConvShape{m_design.channels, m_design.channels});
    m_layers->add<AnchorPredictor>("predictor", m_design.channels,
                                   sizesFor(m_design.anchorSides.front()).size(0), objectness + 1);
}

Features RegionProposalNetwork::levelsOf(Features features) const
{
    while (features.size() < m_design.anchorSides.size())
        features.push_back(torch::max_pool2d(features.back(), 1, 2));
    return features;
}

RegionProposalNetwork::Anchors RegionProposalNetwork::anchorsOf(const Features& features) const
{
    const torch::NoGradGuard noGrad;
    const std::int64_t stride = m_design.finestStride;
    Anchors anchors{.input = {static_cast<int>(features.front().size(3) * stride),
                              static_cast<int>(features.front().size(2) * stride)}};
    std::vector<Tensor> boxes;
    for (const Tensor& map : levelsOf(features)) {
        const std::size_t level = boxes.size();
        boxes.push_back(anchorsAround(cellCentres(map) * (stride << level),
                                      upload(sizesFor(m_design.anchorSides[level]), map.device())));
        anchors.countPerLevel.push_back(boxes.back().size(0));
    }
    anchors.boxes = torch::cat(boxes);
    return anchors;
}

Tensor RegionProposalNetwork::forward(const Features& features) const
{
    Features levels = levelsOf(features);
    for (Tensor& level : levels)
        level = recomputable(*m_layers, level);
    return torch::cat(levels, 1);
}

std::vector<Tensor> RegionProposalNetwork::propose(const Tensor& raw, const Anchors& anchors,
                                                   std::int64_t count) const
{
    const torch::NoGradGuard noGrad;
    const std::vector<Tensor> rawByLevel = raw.split_with_sizes(anchors.countPerLevel, 1);
    const std::vector<Tensor> anchorsByLevel =
        anchors.boxes.split_with_sizes(anchors.countPerLevel);

    std::vector<Tensor> scores;
    std::vector<Tensor> boxes;
    std::vector<Tensor> levels;
    for (std::size_t level = 0; level < rawByLevel.size(); ++level) {
        const Tensor& own = rawByLevel[level];
        const auto [best, places] =
            own.select(2, objectness).topk(std::min(m_design.candidatesPerLevel, own.size(1)), 1);
        scores.push_back(best);
        boxes.push_back(coder.decode(
            gatherRows(own, places).slice(2, 0, 4),
            anchorsByLevel[level].index_select(0, places.flatten()).unflatten(0, places.sizes())));
        levels.push_back(torch::full_like(places, std::ssize(levels)));
    }
    const Tensor order = torch::cat(scores, 1).argsort(/*stable=*/true, 1, /*descending=*/true);
    const Tensor ranked = gatherRows(torch::cat(boxes, 1), order).cpu();
    const Tensor sources = gatherRows(torch::cat(levels, 1), order).cpu();

    std::vector<Tensor> proposals = ranked.unbind();
    for (std::int64_t image = 0; Tensor& own : proposals)
        own = distinctAmong(own, sources[image++], anchors, count);
    return proposals;
}

NamedTensors RegionProposalNetwork::losses(const Tensor& raw, const Anchors& anchors,
                                           const PaddedTargets& truth, std::span<Random> randoms)
{
    const AnchorMatch match = matchAnchors(anchors.boxes, truth);
    const std::vector<Tensor> drawn = drawAnchors(match, randoms);
    const Tensor images = drawn[0][0];
    const Tensor positives = drawn[0][1];

    const Tensor ofPositives = raw.index({images, positives});
    const Tensor ofNegatives = raw.select(2, objectness).index({drawn[1][0], drawn[1][1]});
    const Tensor wanted =
        coder.encode(truth.boxes.index({images, match.object.index({images, positives})}),
                     anchors.boxes.index_select(0, positives));
    return {{"proposal_object", (torch::softplus(-ofPositives.select(1, objectness)).sum() +
                                 torch::softplus(ofNegatives).sum()) /
                                    anchorsToLearn},
            {"proposal_box", torch::smooth_l1_loss(ofPositives.slice(1, 0, 4), wanted,
                                                   at::Reduction::Sum, 1.0 / 9) /
                                 anchorsToLearn}};
}

} // namespace headroom::rcnn
