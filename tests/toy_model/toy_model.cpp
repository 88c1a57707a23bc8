// The least that a model needs. Nothing outside this folder knows of it.

#include "engine/neural/boxes/anchors.h"
#include "engine/neural/boxes/box_ops.h"
#include "engine/neural/layers/head_groups.h"
#include "engine/neural/layers/output_convs.h"
#include "engine/neural/models/registry.h"

namespace headroom::toy {
namespace {

constexpr std::int64_t stride = 8;
constexpr std::int64_t width = 16;

/// Each cell offers a square around itself, and learns which objects its centre lies in.
class ToyHead : public Head {
public:
    explicit ToyHead(std::int64_t classes)
        : m_scores(addChild<ConvPredictor>(*this, "scores", width, classes, 0.1, rareLogit))
    {
    }

    NamedTensors losses(const Features& features, std::span<const Target> targets,
                        const BatchStats& batch) override
    {
        const Tensor points = cellCentres(features[0]) * stride;
        const auto ofGroup = [&](const std::vector<Tensor>& parts, std::span<const Target> own) {
            const PaddedTargets truth = PaddedTargets::of(own, points.device());
            const Tensor inside = containsPoints(truth.boxes, points).to(torch::kFloat);
            const Tensor wanted = inside.transpose(1, 2).bmm(
                torch::one_hot(truth.labels, parts[0].size(2)).to(torch::kFloat));
            const Tensor entropy = torch::binary_cross_entropy_with_logits(
                parts[0], wanted.clamp_max(1), {}, {}, at::Reduction::Sum);
            return NamedTensors{{"class", entropy * batch.weightPerObject()}};
        };
        return sumOverGroups({m_scores->forward(features[0])}, targets, ofGroup);
    }

    Candidates candidates(const Features& features) override
    {
        const Tensor points = cellCentres(features[0]) * stride;
        return {
            m_scores->forward(features[0]).sigmoid(),
            torch::cat({points - stride, points + stride}, 1).expand({features[0].size(0), -1, 4})};
    }

    PostprocessOptions postprocessOptions() const override { return {.maxIou = 0.5}; }
    std::vector<Tensor> classParameters() const override { return m_scores->parameters(); }

private:
    std::shared_ptr<Layer> m_scores;
};

std::shared_ptr<Detector> build(const ModelOptions& options)
{
    const auto backbone = std::make_shared<Backbone>(stride, Renamings());
    for (int stage = 0; stage < 3; ++stage)
        backbone->append(stage, addChild<ConvNorm>(*backbone, std::format("conv{}", stage),
                                                   ConvShape{stage == 0 ? 3 : width, width, 3, 2},
                                                   options.norm, Activation::Relu));
    backbone->addOutput(width, stride);
    return std::make_shared<Detector>(backbone, nullptr,
                                      std::make_shared<ToyHead>(options.classes));
}

const RegisterModel toyModel("toy", build);

} // namespace
} // namespace headroom::toy
