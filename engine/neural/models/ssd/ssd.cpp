#include "engine/neural/models/ssd/ssd.h"

#include "engine/neural/boxes/anchors.h"
#include "engine/neural/layers/conv_norm.h"
#include "engine/neural/layers/head_groups.h"
#include "engine/neural/layers/transfer.h"

#include <cmath>

namespace headroom::ssd {
namespace {

constexpr std::int64_t firstStride = 16;
constexpr BoxCoder coder{10, 5};
constexpr double positiveIou = 0.5;
constexpr std::int64_t negativesPerPositive = 3;

/// As shares of the input's side. -> [A, 2]
Tensor anchorSizes(std::size_t level)
{
    const auto scaleOf = [](std::size_t at) { return std::min(0.2 + 0.15 * at, 1.0); };
    std::vector<double> sizes;
    const auto add = [&sizes](double scale, double aspect) {
        sizes.insert(sizes.end(), {scale * std::sqrt(aspect), scale / std::sqrt(aspect)});
    };
    add(level == 0 ? 0.1 : scaleOf(level), 1);
    add(scaleOf(level), 2);
    add(scaleOf(level), 0.5);
    if (level > 0) {
        add(scaleOf(level), 3);
        add(scaleOf(level), 1.0 / 3);
        add(std::sqrt(scaleOf(level) * scaleOf(level + 1)), 1);
    }
    return torch::tensor(sizes, torch::kFloat).view({-1, 2});
}

/// -> [N, P, out]
Tensor predictAll(const Layers& predictors, const Features& features)
{
    std::vector<Tensor> rows(features.size());
    for (std::size_t level = 0; level < features.size(); ++level)
        rows[level] = predictors[level]->forward(features[level]);
    return torch::cat(rows, 1);
}

/// `logits` is [N, P, classes + 1], `offsets` [N, P, 4] and `anchors` [P, 4].
NamedTensors multiboxLoss(const Tensor& logits, const Tensor& offsets, const Tensor& anchors,
                          const PaddedTargets& truth, std::int64_t images)
{
    const AnchorMatch match = matchAnchors(anchors, truth);
    const Tensor isPositive = match.isBest | (match.iou >= positiveIou);
    const Tensor count = isPositive.sum(1, true).clamp_min(1);
    const auto meanOver = [&](const Tensor& isCounted, const Tensor& values) {
        return (torch::where(isCounted, values, 0) / count).sum() / images;
    };

    const Tensor surprise = -logits.log_softmax(2);
    const Tensor ofPositives =
        surprise.gather(2, truth.labels.gather(1, match.object).unsqueeze(2)).squeeze(2);
    const Tensor hardestFirst = std::get<0>(surprise.select(2, -1)
                                                .masked_fill(isPositive | match.ignored, 0)
                                                .sort(/*stable=*/true, 1, /*descending=*/true));
    const Tensor isHard =
        torch::arange(anchors.size(0), count.options()) < negativesPerPositive * count;
    const Tensor wanted = coder.encode(gatherRows(truth.boxes, match.object), anchors);
    return {{"class", meanOver(isPositive, ofPositives) + meanOver(isHard, hardestFirst)},
            {"box", meanOver(isPositive,
                             torch::smooth_l1_loss(offsets, wanted, at::Reduction::None).sum(2))}};
}

} // namespace

SsdExtras::SsdExtras(std::vector<std::int64_t> inputChannels) : m_channels(std::move(inputChannels))
{
    for (const std::int64_t width : {512, 256, 256, 128}) {
        const auto step = addChild<Sequential>(*this, std::format("extra{}", m_steps.size()));
        step->add<ConvNorm>("narrow", ConvShape{m_channels.back(), width / 2, 1}, Norm::Group,
                            Activation::Relu6);
        step->add<ConvNorm>("halve", ConvShape{width / 2, width, 3, 2}, Norm::Group,
                            Activation::Relu6);
        m_steps.push_back(step);
        m_channels.push_back(width);
    }
}

Features SsdExtras::forward(const Features& features)
{
    Features all = features;
    for (const auto& step : m_steps)
        all.push_back(step->forward(all.back()));
    return all;
}

SsdHead::SsdHead(const std::vector<std::int64_t>& channels, std::int64_t classes)
    : m_side(register_buffer("side", torch::full({1}, 300.0)))
{
    for (std::size_t level = 0; level < channels.size(); ++level) {
        const std::int64_t anchors = anchorSizes(level).size(0);
        m_classifiers.push_back(addChild<AnchorPredictor>(*this, std::format("classifier{}", level),
                                                          channels[level], anchors, classes + 1));
        m_regressors.push_back(addChild<AnchorPredictor>(*this, std::format("regressor{}", level),
                                                         channels[level], anchors, 4));
    }
}

void SsdHead::fitTo(const DatasetStats& data)
{
    m_side.fill_(data.side);
}

Tensor SsdHead::anchorsOf(const Features& features) const
{
    const auto extentOf = [this](const Tensor& map) {
        return upload(torch::tensor({map.size(3), map.size(2)}, torch::kFloat), m_side.device());
    };
    // The coarse maps' sizes are rounded up, so their cells are spread over the input.
    const Tensor input = extentOf(features.front()) * firstStride;
    std::vector<Tensor> anchors(features.size());
    for (std::size_t level = 0; level < features.size(); ++level)
        anchors[level] =
            anchorsAround(cellCentres(features[level]) * input / extentOf(features[level]),
                          upload(anchorSizes(level), m_side.device()) * m_side);
    return torch::cat(anchors);
}

NamedTensors SsdHead::losses(const Features& features, std::span<const Target> targets,
                             const BatchStats& batch)
{
    const Tensor anchors = anchorsOf(features);
    const auto ofGroup = [&](const std::vector<Tensor>& parts, std::span<const Target> own) {
        return multiboxLoss(parts[0], parts[1], anchors, PaddedTargets::of(own, anchors.device()),
                            batch.images);
    };
    return sumOverGroups({predictAll(m_classifiers, features), predictAll(m_regressors, features)},
                         targets, ofGroup);
}

Candidates SsdHead::candidates(const Features& features)
{
    return {predictAll(m_classifiers, features).softmax(2).slice(2, 0, -1),
            coder.decode(predictAll(m_regressors, features), anchorsOf(features))};
}

PostprocessOptions SsdHead::postprocessOptions() const
{
    return {.maxIou = 0.45};
}

} // namespace headroom::ssd
