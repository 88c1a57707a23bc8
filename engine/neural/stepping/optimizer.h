#pragma once

#include "engine/neural/stepping/offload_buffer.h"
#include "engine/neural/stepping/offloadable_state.h"

namespace headroom {

struct ParameterGroup {
    NamedTensors parameters;
    double rateShare = 1;
    double weightDecay = 0;
    bool usesMuon = false; ///< Rather than the optimiser's own kind. See muon.h.
};

/// AdamW, or SGD with Nesterov momentum, on LibTorch's fused kernels, and Muon for the groups that
/// ask.
///
/// Unlike `torch::optim`, it allocates all of its state at once and keys it by parameter name.
class Optimizer {
public:
    enum class Kind { AdamW, Sgd };

    Optimizer(Kind kind, std::vector<ParameterGroup> groups, const Device& device);

    /// Applies the parameters' gradients, which must be laid out as they are. If memory runs out,
    /// it does so before anything but the gradients has changed. `updateNumber` counts from 1.
    void step(double learningRate, std::int64_t updateNumber, const OffloadBuffer& staging = {});

    /// Named "<slot>.<parameter>".
    const NamedTensors& state() const { return m_state.tensors(); }
    bool isOffloaded() const { return m_state.isOffloaded(); }
    void setOffloaded(bool offloaded) { m_state.setOffloaded(offloaded); }

private:
    NamedTensors slots() const;
    /// Calls `work` with pieces of the group's gradients and of their momentum.
    void withMomentum(const ParameterGroup& group, const OffloadBuffer& staging,
                      OffloadBuffer::Access access, const OffloadBuffer::Work& work) const;
    /// Turns the gradients of Muon's groups into Nesterov's look-aheads, and gives their
    /// `orthogonalisersOf`.
    std::vector<Tensor> prepareMuon(const OffloadBuffer& staging) const;
    void applyMuon(const std::vector<Tensor>& orthogonalisers, double learningRate,
                   const OffloadBuffer& staging) const;
    /// `own` has parameters and gradients, and `state` their momentum and, for AdamW, variance.
    void update(const OffloadBuffer::Columns& own, const OffloadBuffer::Columns& state, double rate,
                double weightDecay, const Tensor& count) const;

    Kind m_kind;
    std::vector<ParameterGroup> m_groups;
    const Device& m_device;
    OffloadableState m_state;
};

} // namespace headroom
