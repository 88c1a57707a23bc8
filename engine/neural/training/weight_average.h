#pragma once

#include "engine/neural/torch.h"

namespace headroom {

/// A moving average of parameters. It remembers about the last tenth of the updates so far, and
/// 5,000 at most, so that it suits a run of any length.
class WeightAverage {
public:
    explicit WeightAverage(NamedTensors parameters);

    /// `updateNumber` counts from 1.
    void update(std::int64_t updateNumber);
    const NamedTensors& state() const { return m_averages; }

    /// While one of these lives, the model computes with the averages. Nothing is copied.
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
    NamedTensors m_averages;
};

} // namespace headroom
