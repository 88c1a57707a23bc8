#pragma once

#include "engine/loader/target.h"
#include "engine/neural/layers/roi_align.h"

namespace headroom {

/// A head that runs on given boxes, as those for masks and keypoints do. It sees the features only
/// through `RoiAlign`, so it serves any detector that has a feature pyramid.
class RoiHead : public torch::nn::Module {
public:
    /// The share of some images in the batch's losses, as for `Model::losses`. Their names must
    /// differ from those of the detector's other heads.
    virtual NamedTensors losses(const RoiAlign& features, std::span<const Target> targets,
                                const BatchStats& batch) const = 0;

    /// See `Head`.
    virtual std::vector<Tensor> classParameters() const { return {}; }

    /// For one image. [R, 4] -> outputs that are each [R, ...]
    virtual NamedTensors forward(const RoiAlign& features, const Tensor& boxes) const = 0;
    /// `shape` with what one row of those outputs adds to it. The outputs are on the host.
    virtual Shape completed(const Shape& shape, const NamedTensors& outputs,
                            std::int64_t row) const = 0;
};

} // namespace headroom
