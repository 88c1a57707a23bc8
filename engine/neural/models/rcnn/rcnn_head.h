#pragma once

#include "engine/neural/models/rcnn/box_head.h"
#include "engine/neural/models/rcnn/rpn.h"

namespace headroom::rcnn {

/// Faster R-CNN (Ren et al., 2015), with both stages trained together.
class RcnnHead : public Head {
public:
    RcnnHead(const RcnnDesign& design, std::int64_t classes);

    NamedTensors losses(const Features& features, std::span<const Target> targets,
                        const BatchStats& batch) override;
    /// The head on regions learns from the second stage's positives.
    NamedTensors lossesWith(const RoiHead& roiHead, std::int64_t finestStride,
                            const Features& features, std::span<const Target> targets,
                            const BatchStats& batch) override;
    Candidates candidates(const Features& features) override;
    PostprocessOptions postprocessOptions() const override;
    std::vector<Tensor> classParameters() const override { return m_boxHead->classParameters(); }
    std::optional<std::int64_t> maxCandidates() const override;
    bool takesOneImage() const override { return true; }

private:
    /// `roiHead` may be null.
    NamedTensors allLosses(const RoiHead* roiHead, const Features& features,
                           std::span<const Target> targets, const BatchStats& batch) const;

    RcnnDesign m_design;
    std::shared_ptr<RegionProposalNetwork> m_rpn;
    std::shared_ptr<BoxHead> m_boxHead;
};

} // namespace headroom::rcnn
