#pragma once

#include "engine/neural/models/roi_head.h"

#include <set>

namespace headroom {

/// The head of Mask R-CNN (He et al., 2017): a mask of 28 by 28 for each class, learnt by binary
/// cross-entropy. Only that of a region's own class is worked out. Its outputs are "masks",
/// [R, 28, 28], and the "mask_boxes", [R, 4], that they cover.
class MaskHead : public RoiHead {
public:
    static constexpr int side = 28;

    MaskHead(const RoiHeadDesign& design, std::int64_t classes);

    /// Before the first step. A class that has learnt no mask and will see none then predicts none,
    /// rather than noise.
    void expectMasksOf(const std::set<int>& labels) const;

    Shape completed(const Detection& detection, const NamedTensors& outputs,
                    std::int64_t row) const override;
    std::int64_t mostInTail() const override { return 100; }
    std::vector<Tensor> classParameters() const override { return {m_weight, m_bias}; }

private:
    bool learnsFrom(const Shape& shape) const override { return !shape.mask().empty(); }
    /// The share of each cell that the mask covers.
    std::pair<Tensor, double> targetOf(const TargetObject& object,
                                       const Box& window) const override;
    Tensor predict(const Tensor& hidden, const Tensor& labels) const override;
    Tensor lossOf(const Tensor& logits, const Tensor& targets) const override;
    NamedTensors decode(const Tensor& logits, const Tensor& windows) const override;

    std::shared_ptr<Layer> m_upsampling;
    Tensor m_weight; ///< [classes, width]
    Tensor m_bias;   ///< [classes]
};

} // namespace headroom
