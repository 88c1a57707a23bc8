#pragma once

#include "engine/neural/boxes/anchors.h"
#include "engine/neural/models/detector.h"
#include "engine/neural/models/rcnn/design.h"

namespace headroom::rcnn {

/// The first stage of Faster R-CNN, its region proposal network: boxes that may hold an object.
class RegionProposalNetwork : public torch::nn::Module {
public:
    struct Anchors {
        Tensor boxes; ///< [P, 4]
        std::vector<std::int64_t> countPerLevel;
        Size input;
    };

    explicit RegionProposalNetwork(RcnnDesign design);

    Anchors anchorsOf(const Features& features) const;
    /// -> [N, P, 5]: each anchor's offsets, then its objectness.
    Tensor forward(const Features& features) const;

    /// Each image's best `count` distinct boxes, or fewer, on the host and with no gradient.
    /// [N, P, 5] -> N times [R, 4]
    std::vector<Tensor> propose(const Tensor& raw, const Anchors& anchors,
                                std::int64_t count) const;
    /// Summed over the images. Each draws 256 anchors, up to half of them positive, from its own
    /// of `randoms`.
    static NamedTensors losses(const Tensor& raw, const Anchors& anchors,
                               const PaddedTargets& truth, std::span<Random> randoms);

private:
    Features levelsOf(Features features) const;

    RcnnDesign m_design;
    std::shared_ptr<Sequential> m_layers;
};

} // namespace headroom::rcnn
