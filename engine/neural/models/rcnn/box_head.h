#pragma once

#include "engine/neural/boxes/anchors.h"
#include "engine/neural/layers/roi_align.h"
#include "engine/neural/layers/transformer.h"
#include "engine/neural/models/rcnn/design.h"
#include "engine/neural/models/roi_head.h"

namespace headroom::rcnn {

/// The regions of some images that a second stage learns from. A head for masks or keypoints takes
/// the positives.
struct SampledRois {
    Tensor boxes;   ///< [R, 4], the positives first.
    Tensor images;  ///< [R]: which image each one is of.
    Tensor objects; ///< [positives]: which of its image's objects each one shows.

    /// Draws `count` per image, or fewer, from its proposals and its objects themselves. A quarter
    /// are positive, unless either kind runs out. `proposals` are on the host, as the result is.
    static SampledRois draw(std::span<const Tensor> proposals, std::span<const Target> targets,
                            std::int64_t count, std::span<Random> randoms);
    SampledRois to(torch::Device device) const;
    /// For each of the images that they were drawn from. It must be on the host.
    std::vector<Regions> positivesOf(std::span<const Target> targets) const;
};

/// The second stage of Faster R-CNN: two fully connected layers name each region's class and
/// correct its box, in one way for all classes.
class BoxHead : public torch::nn::Module {
public:
    BoxHead(const RcnnDesign& design, std::int64_t classes);

    /// Summed over the images.
    NamedTensors losses(const RoiAlign& features, const SampledRois& sample,
                        const PaddedTargets& truth) const;
    /// For one image. [R, 4] -> scores [R, classes] and boxes [R, 4]
    std::pair<Tensor, Tensor> predict(const RoiAlign& features, const Tensor& proposals) const;

    std::vector<Tensor> classParameters() const { return m_classifier->parameters(); }

private:
    /// -> logits [R, classes + 1] and offsets [R, 4]
    std::pair<Tensor, Tensor> forward(const RoiAlign& features, const Tensor& boxes,
                                      const Tensor& images = {}) const;

    std::int64_t m_regionsToLearn;
    std::shared_ptr<Layer> m_hidden;
    std::shared_ptr<Layer> m_classifier;
    std::shared_ptr<Layer> m_regressor;
};

} // namespace headroom::rcnn
