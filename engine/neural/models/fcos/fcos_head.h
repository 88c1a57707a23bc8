#pragma once

#include "engine/neural/layers/conv_norm.h"
#include "engine/neural/layers/output_convs.h"
#include "engine/neural/models/detector.h"
#include "engine/neural/models/fcos/task_aligned.h"

namespace headroom::fcos {

struct FcosDesign {
    std::int64_t width = 0; ///< Of the features and of the towers.
    int depth = 0;          ///< The layers of each tower.
    double iouExponent = 3; ///< See `assignTargets`.
    std::int64_t finestStride = 8;
    bool distributions = true; ///< See side_distances.h.
    bool oriented = false;     ///< See orientation.h.
};

/// An anchor-free head after FCOS (Tian et al., 2019): each point of each level predicts class
/// scores and its distances to the four sides of a box, with weights that the levels share.
///
/// It learns from task-aligned targets, by quality and distribution focal loss (Li et al., 2020)
/// and generalised IoU. A score therefore estimates the box's IoU too, and no centre-ness branch is
/// needed.
class FcosHead : public Head {
public:
    FcosHead(const FcosDesign& design, std::int64_t classes);

    NamedTensors losses(const Features& features, std::span<const Target> targets,
                        const BatchStats& batch) override;
    Candidates candidates(const Features& features) override;
    PostprocessOptions postprocessOptions() const override;
    std::vector<Tensor> classParameters() const override { return m_classifier->parameters(); }

private:
    using Tower = std::vector<std::shared_ptr<ConvNorm>>;

    /// Of all levels, one after the other.
    struct Outputs {
        Tensor logits;       ///< [N, P, classes]
        Tensor sides;        ///< [N, P, 4] or [N, P, 4 * binsPerSide]
        Tensor points;       ///< [P, 2]
        Tensor strides;      ///< [P, 1]
        Tensor orientations; ///< [N, P, 4], if the head is oriented.

        /// -> [N, P, 4]
        Tensor boxes() const;
    };

    /// [N, width, H, W] -> [N, H * W, out], and then any outputs of `second`
    Tensor branch(const Tower& tower, const ConvPredictor& projection, const Tensor& map,
                  const ConvPredictor* second = nullptr) const;
    Outputs forward(const Features& features) const;
    /// With each object at its class's weight.
    NamedTensors lossesOf(const Outputs& outputs, std::span<const Target> targets,
                          const Tensor& classWeights, double share) const;

    FcosDesign m_design;
    Tower m_classTower;
    Tower m_boxTower;
    std::shared_ptr<ConvPredictor> m_classifier;
    std::shared_ptr<ConvPredictor> m_regressor;
    std::shared_ptr<ConvPredictor> m_orienter;
};

} // namespace headroom::fcos
