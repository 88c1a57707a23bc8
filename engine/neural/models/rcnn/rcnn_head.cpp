#include "engine/neural/models/rcnn/rcnn_head.h"

#include "engine/neural/layers/image_by_image.h"

namespace headroom {
namespace {

constexpr std::int64_t proposalsToDrawFrom = 2000;

} // namespace

RcnnHead::RcnnHead(const RcnnDesign& design, std::int64_t classes)
    : m_design(design),
      m_proposer(addChild<Proposer>(*this, "proposer", design)),
      m_regions(addChild<RegionHead>(*this, "regions", design, classes))
{
}

NamedTensors RcnnHead::losses(const Features& features, std::span<const Target> targets,
                              const BatchCensus& batch)
{
    const Proposer::Anchors anchors = m_proposer->anchorsOf(features);
    std::vector<Tensor> inputs = features;
    inputs.push_back(m_proposer->forward(features));

    return sumOverImages(inputs, [&](const std::vector<Tensor>& own, std::size_t image) {
        const Tensor& raw = own.back();
        const GroundTruth truth = GroundTruth::of(targets[image], raw.device());
        Random random{targets[image].noiseKey};
        NamedTensors terms = Proposer::losses(raw, anchors, truth, random);

        const RegionSample sample =
            RegionSample::draw(m_proposer->propose(raw, anchors, proposalsToDrawFrom), truth,
                               m_design.regionsToLearn, random);
        const RoiAlign maps({own.data(), features.size()}, m_design.finestStride);
        terms.merge(m_regions->losses(maps, sample, truth));
        for (auto& [name, term] : terms)
            term = term / batch.images;
        return terms;
    });
}

Candidates RcnnHead::candidates(const Features& features)
{
    const Tensor raw = m_proposer->forward(features)[0];
    const Proposer::Anchors anchors = m_proposer->anchorsOf(features);
    std::vector<Tensor> maps(features.size());
    std::ranges::transform(features, maps.begin(), [](const Tensor& map) { return map[0]; });

    RECORD_USER_SCOPE("regions"); // Their number, and so that of the operators, varies.
    const auto [scores, boxes] =
        m_regions->predict(RoiAlign(maps, m_design.finestStride),
                           m_proposer->propose(raw, anchors, m_design.proposalsToPredict));
    return {scores.unsqueeze(0), boxes.unsqueeze(0)};
}

Selection RcnnHead::selection() const
{
    return {.maxIou = 0.5};
}

std::optional<std::int64_t> RcnnHead::mostRows() const
{
    return m_design.proposalsToPredict;
}

} // namespace headroom
