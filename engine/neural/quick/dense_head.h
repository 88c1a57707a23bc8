#pragma once

#include "engine/neural/models/fcos/fcos_head.h"
#include "engine/neural/quick/quick_head.h"

namespace headroom::quick {

/// A small pyramid and an FCOS head on the frozen maps, for small, crowded or unusual objects. It
/// has no normalisation, so it can learn from crops and then see whole images.
class DenseHead : public QuickHead {
public:
    explicit DenseHead(std::int64_t classes);

    /// Measures the scale of each channel. Call it before it first learns.
    void standardiseOn(const Lessons& lessons);
    /// Goes on from what it knows, at that share of the usual effort and learning rate. `tick` is
    /// called at each step with the share that is done, and may throw.
    void learn(const Lessons& lessons, double effort, const Device& cpu,
               const std::function<void(double)>& tick);

private:
    Candidates candidates(const FrozenFeatures& features) override;
    Features pyramidOf(const Features& maps) const;

    std::vector<Tensor> m_scales;
    Layers m_laterals;
    Layers m_convolutions;
    std::shared_ptr<fcos::FcosHead> m_head;
};

} // namespace headroom::quick
