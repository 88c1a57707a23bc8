#pragma once

#include "engine/neural/torch.h"

namespace headroom {

struct ParameterGroup {
    NamedTensors parameters;
    double rateShare = 1;
    double weightDecay = 0;
};

/// AdamW, or SGD with Nesterov momentum, on LibTorch's fused kernels.
///
/// Unlike `torch::optim`, it allocates all of its state at once and keys it by parameter name.
class Optimizer {
public:
    enum class Kind { AdamW, Sgd };

    Optimizer(Kind kind, const std::vector<ParameterGroup>& groups);

    /// Applies the parameters' gradients. `updateNumber` counts from 1.
    void step(double learningRate, std::int64_t updateNumber);

    /// Named "<slot>.<parameter>".
    const NamedTensors& state() const { return m_state; }

private:
    struct Group {
        double rateShare = 1;
        double weightDecay = 0;
        std::vector<Tensor> parameters;
        std::vector<Tensor> momentum;
        std::vector<Tensor> variance;
    };

    Kind m_kind;
    std::vector<Group> m_groups;
    NamedTensors m_state;
};

} // namespace headroom
