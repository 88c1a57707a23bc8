#pragma once

#include "engine/neural/boxes/anchors.h"
#include "engine/neural/models/detector.h"
#include "engine/neural/models/rcnn/design.h"

namespace headroom {

/// The first stage of Faster R-CNN, its region proposal network: boxes that may hold an object.
class Proposer : public torch::nn::Module {
public:
    struct Anchors {
        Tensor boxes; ///< [P, 4]
        std::vector<std::int64_t> countPerLevel;
        Size input;
    };

    explicit Proposer(RcnnDesign design);

    Anchors anchorsOf(const Features& features) const;
    /// -> [N, P, 5]: each anchor's offsets, then its objectness.
    Tensor forward(const Features& features) const;

    /// The best `count` distinct boxes, or fewer, with no gradient. [P, 5] -> [R, 4]
    Tensor propose(const Tensor& raw, const Anchors& anchors, std::int64_t count) const;
    /// For one image, from 256 anchors that are drawn at random, up to half of them positive.
    static NamedTensors losses(const Tensor& raw, const Anchors& anchors, const GroundTruth& truth,
                               Random& random);

private:
    Features levelsOf(Features features) const;

    RcnnDesign m_design;
    std::shared_ptr<Chain> m_layers;
};

} // namespace headroom
