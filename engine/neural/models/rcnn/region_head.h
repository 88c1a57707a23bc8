#pragma once

#include "engine/neural/boxes/anchors.h"
#include "engine/neural/layers/roi_align.h"
#include "engine/neural/layers/transformer.h"
#include "engine/neural/models/rcnn/design.h"

namespace headroom {

/// The regions of one image that a second stage learns from. A head for masks or keypoints takes
/// the positives.
struct RegionSample {
    Tensor boxes;   ///< [R, 4], the positives first.
    Tensor objects; ///< [positives]: which of the image's objects each one shows.

    /// Draws `count`, or fewer, from the proposals and the objects themselves. A quarter are
    /// positive, unless either kind runs out.
    static RegionSample draw(const Tensor& proposals, const GroundTruth& truth, std::int64_t count,
                             Random& random);
    Tensor positives() const { return boxes.slice(0, 0, objects.size(0)); }
};

/// The second stage of Faster R-CNN: two fully connected layers name each region's class and
/// correct its box, in one way for all classes.
class RegionHead : public torch::nn::Module {
public:
    RegionHead(const RcnnDesign& design, std::int64_t classes);

    NamedTensors losses(const RoiAlign& features, const RegionSample& sample,
                        const GroundTruth& truth) const;
    /// [R, 4] -> scores [R, classes] and boxes [R, 4]
    std::pair<Tensor, Tensor> predict(const RoiAlign& features, const Tensor& proposals) const;

private:
    /// -> logits [R, classes + 1] and offsets [R, 4]
    std::pair<Tensor, Tensor> forward(const RoiAlign& features, const Tensor& boxes) const;

    std::int64_t m_regionsToLearn;
    std::shared_ptr<Layer> m_hidden;
    std::shared_ptr<Layer> m_classifier;
    std::shared_ptr<Layer> m_regressor;
};

} // namespace headroom
