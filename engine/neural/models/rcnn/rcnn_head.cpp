#include "engine/neural/models/rcnn/rcnn_head.h"

#include "engine/neural/layers/head_groups.h"
#include "engine/neural/layers/transfer.h"

namespace headroom::rcnn {
namespace {

constexpr std::int64_t proposalsToDrawFrom = 2000;

} // namespace

RcnnHead::RcnnHead(const RcnnDesign& design, std::int64_t classes)
    : m_design(design),
      m_rpn(addChild<RegionProposalNetwork>(*this, "proposer", design)),
      m_boxHead(addChild<BoxHead>(*this, "regions", design, classes))
{
}

NamedTensors RcnnHead::losses(const Features& features, std::span<const Target> targets,
                              const BatchStats& batch)
{
    return allLosses(nullptr, features, targets, batch);
}

NamedTensors RcnnHead::lossesWith(const RoiHead& roiHead, std::int64_t /*finestStride*/,
                                  const Features& features, std::span<const Target> targets,
                                  const BatchStats& batch)
{
    return allLosses(&roiHead, features, targets, batch);
}

NamedTensors RcnnHead::allLosses(const RoiHead* roiHead, const Features& features,
                                 std::span<const Target> targets, const BatchStats& batch) const
{
    const RegionProposalNetwork::Anchors anchors = m_rpn->anchorsOf(features);
    std::vector<Tensor> inputs = features;
    inputs.push_back(m_rpn->forward(features));

    const auto ofGroup = [&](const std::vector<Tensor>& parts, std::span<const Target> own) {
        const Tensor& raw = parts.back();
        const PaddedTargets truth = PaddedTargets::of(own, raw.device());
        std::vector<Random> randoms;
        for (const Target& target : own)
            randoms.push_back(Random{target.noiseKey});
        NamedTensors terms = RegionProposalNetwork::losses(raw, anchors, truth, randoms);

        const std::vector<Tensor> proposals = m_rpn->propose(raw, anchors, proposalsToDrawFrom);
        // Queued first, so that a card has work while the host draws.
        const RoiAlign maps({parts.data(), features.size()}, m_design.finestStride);
        const SampledRois sample =
            SampledRois::draw(proposals, own, m_design.regionsToLearn, randoms);
        // This comes first, since it frees its memory before it returns.
        NamedTensors ofRegions =
            roiHead ? roiHead->losses(maps, sample.positivesOf(own), batch) : NamedTensors();
        terms.merge(m_boxHead->losses(maps, sample.to(raw.device()), truth));
        for (auto& [name, term] : terms)
            term = term / batch.images;
        terms.merge(ofRegions);
        return terms;
    };
    return sumOverGroups(inputs, targets, ofGroup);
}

Candidates RcnnHead::candidates(const Features& features)
{
    const Tensor raw = m_rpn->forward(features);
    const RegionProposalNetwork::Anchors anchors = m_rpn->anchorsOf(features);

    RECORD_USER_SCOPE("regions"); // Their number, and so that of the operators, varies.
    const Tensor proposals = m_rpn->propose(raw, anchors, m_design.proposalsToPredict).front();
    const auto [scores, boxes] = m_boxHead->predict(RoiAlign(features, m_design.finestStride),
                                                    upload(proposals, raw.device()));
    return {scores.unsqueeze(0), boxes.unsqueeze(0)};
}

PostprocessOptions RcnnHead::postprocessOptions() const
{
    return {.maxIou = 0.5};
}

std::optional<std::int64_t> RcnnHead::maxCandidates() const
{
    return m_design.proposalsToPredict;
}

} // namespace headroom::rcnn
