#pragma once

#include "engine/options/settings.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>

namespace headroom {

/// The course of a run, measured in samples.
///
/// The epochs form one stream, and each step takes the next `batch` samples of it. So every batch
/// is full, no image is dropped, and a single number says where a run stands.
class Schedule {
public:
    struct Point {
        std::int64_t step = 0;
        std::int64_t samples = 0;
    };

    /// `from` is a point that the run has reached. It matters only if the batch was adjusted on the
    /// way there: the run then keeps its length in epochs or in steps, whichever it was given.
    Schedule(const Settings& settings, std::size_t epochSamples, Point from)
        : m_epochSamples(static_cast<std::int64_t>(epochSamples)),
          m_epochsPerValidation(settings.effectiveValidateEvery(m_epochSamples)),
          m_warmup(settings.warmup)
    {
        const std::int64_t samplesLeft = std::max<std::int64_t>(
            settings.effectiveEpochs(m_epochSamples) * m_epochSamples - from.samples, 0);
        m_steps = settings.steps ? *settings.steps
                                 : from.step + (samplesLeft + settings.batch - 1) / settings.batch;
        m_samples = from.samples + (m_steps - from.step) * settings.batch;
        m_lead = settings.steps ? from.step * settings.batch - from.samples : 0;
    }

    std::int64_t totalSteps() const { return m_steps; }
    std::int64_t totalSamples() const { return m_samples; }
    std::int64_t epochSamples() const { return m_epochSamples; }
    std::int64_t epochsDone(std::int64_t samples) const { return samples / m_epochSamples; }
    /// Without the one that ends the run.
    std::int64_t validationsBy(std::int64_t samples) const
    {
        return epochsDone(samples) / m_epochsPerValidation;
    }

    double epochs(std::int64_t samples) const
    {
        return static_cast<double>(samples) / static_cast<double>(m_epochSamples);
    }

    double progress(std::int64_t samples) const
    {
        return static_cast<double>(samples + m_lead) / static_cast<double>(m_samples + m_lead);
    }

    /// The share of the peak learning rate at that point of the run.
    double rateFactor(std::int64_t samples) const
    {
        constexpr double finalShare = 0.02;
        const double done = progress(samples);
        const double rise = done < m_warmup ? done / m_warmup : 1;
        return rise * std::lerp(finalShare, 1.0, (1 + std::cos(std::numbers::pi * done)) / 2);
    }

private:
    std::int64_t m_epochSamples;
    std::int64_t m_epochsPerValidation;
    std::int64_t m_steps = 0;
    std::int64_t m_samples = 0;
    std::int64_t m_lead = 0;
    double m_warmup;
};

} // namespace headroom
