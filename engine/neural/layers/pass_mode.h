#pragma once

#include "engine/neural/layers/layer.h"
#include "engine/options/precision.h"

#include <functional>

namespace headroom {

/// How a training pass is carried out. A model need not know: it only marks its `recomputable`
/// parts.
struct PassMode {
    torch::DeviceType device = torch::kCPU;
    torch::Dtype precision = torch::kFloat;
    bool recompute = false;
    double lossScale = 1;       ///< What the loss is multiplied by for the backward pass.
    std::int64_t headBatch = 1; ///< The images that a head and its loss take together.
};

torch::Dtype dtypeOf(Precision precision);

/// While one of these lives, the forward passes of this thread follow its mode.
class PassScope {
public:
    explicit PassScope(const PassMode& mode);
    PassScope(const PassScope&) = delete;
    PassScope& operator=(const PassScope&) = delete;
    ~PassScope();

    /// Empty outside a training pass.
    static const std::optional<PassMode>& current();

private:
    std::optional<PassMode> m_outer;
};

using Segment = std::function<Tensor(const Tensor&)>;

/// `segment(input)`. When recomputing, only `input` is kept, and the backward pass calls `segment`
/// again. So it must give the same result twice, leave its input alone, and use no parameters but
/// those of `owner`, which must outlive the backward pass.
Tensor recomputable(const torch::nn::Module& owner, const Tensor& input, Segment segment);

inline Tensor recomputable(const Layer& layer, const Tensor& input)
{
    return recomputable(layer, input, std::bind_front(&Layer::forward, &layer));
}

} // namespace headroom
