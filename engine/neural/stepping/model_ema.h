#pragma once

#include "engine/neural/stepping/offload_buffer.h"
#include "engine/neural/stepping/offloadable_state.h"

namespace headroom {

/// A moving average of parameters. It remembers about the last tenth of the updates so far, and
/// 5,000 at most, so that it suits a run of any length.
class ModelEma {
public:
    ModelEma(const NamedTensors& parameters, const Device& device);

    /// Allocates nothing. `updateNumber` counts from 1.
    void update(std::int64_t updateNumber, const OffloadBuffer& staging = {});
    const NamedTensors& state() const { return m_averages.tensors(); }
    bool isOffloaded() const { return m_averages.isOffloaded() && !m_parameters.empty(); }
    void setOffloaded(bool offloaded) { m_averages.setOffloaded(offloaded); }

    /// While one of these lives, the model computes with the averages. If memory runs out, it does
    /// so before they are exchanged.
    class Applied {
    public:
        explicit Applied(ModelEma& average);
        Applied(const Applied&) = delete;
        Applied& operator=(const Applied&) = delete;
        ~Applied() { m_average.exchange(m_staging); }

    private:
        ModelEma& m_average;
        OffloadBuffer m_staging;
    };

private:
    void exchange(const OffloadBuffer& staging);

    std::vector<Tensor> m_parameters; ///< In the order of their names.
    OffloadableState m_averages;
};

} // namespace headroom
