#pragma once

#include "engine/neural/stepping/shadow.h"

namespace headroom {

/// A moving average of parameters. It remembers about the last tenth of the updates so far, and
/// 5,000 at most, so that it suits a run of any length.
class WeightAverage {
public:
    WeightAverage(NamedTensors parameters, const Device& device);

    /// Allocates nothing. `updateNumber` counts from 1.
    void update(std::int64_t updateNumber);
    const NamedTensors& state() const { return m_averages.tensors(); }
    void setOffloaded(bool offloaded) { m_averages.setOffloaded(offloaded); }

    /// While one of these lives, the model computes with the averages. It allocates nothing.
    class Applied {
    public:
        explicit Applied(WeightAverage& average) : m_average(average) { m_average.exchange(); }
        Applied(const Applied&) = delete;
        Applied& operator=(const Applied&) = delete;
        ~Applied() { m_average.exchange(); }

    private:
        WeightAverage& m_average;
    };

private:
    void exchange();

    NamedTensors m_parameters;
    Shadow m_averages;
    Staging m_staging;
};

} // namespace headroom
