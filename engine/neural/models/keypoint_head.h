#pragma once

#include "engine/dataset/skeleton.h"
#include "engine/neural/models/roi_head.h"

namespace headroom {

/// The head of Keypoint R-CNN (He et al., 2017): a heat map of 56 by 56 for each channel, learnt by
/// the cross-entropy of the cell that holds the point. A point that is not labelled, or that lies
/// outside the region, teaches nothing. Its output is "keypoints", [R, channels, 3]: x, y and a
/// score.
class KeypointHead : public RoiHead {
public:
    static constexpr int side = 56;

    KeypointHead(const RoiHeadDesign& design, KeypointChannels channels);

    Shape completed(const Detection& detection, const NamedTensors& outputs,
                    std::int64_t row) const override;
    std::int64_t mostInTail() const override { return 20; }
    std::vector<Tensor> keypointParameters() const override { return m_predictor->parameters(); }

private:
    bool learnsFrom(const Shape& shape) const override { return shape.hasKeypoints(); }
    /// Each channel's cell in reading order, or -1.
    std::pair<Tensor, double> targetOf(const TargetObject& object,
                                       const Box& window) const override;
    Tensor predict(const Tensor& hidden, const Tensor& labels) const override;
    Tensor lossOf(const Tensor& logits, const Tensor& targets) const override;
    NamedTensors decode(const Tensor& logits, const Tensor& windows) const override;

    KeypointChannels m_channels;
    std::shared_ptr<Layer> m_predictor;
    /// [28, 56]. Bilinear upsampling is a product with this, as a card's own kernel for that gives
    /// another gradient each time.
    Tensor m_doubling;
};

} // namespace headroom
