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
    Schedule(const Settings& settings, std::size_t trainImages)
        : m_epochSamples(static_cast<std::int64_t>(trainImages)),
          m_steps(settings.steps.value_or(0)),
          m_warmup(settings.warmup)
    {
        if (!settings.steps)
            m_steps = (settings.epochs * m_epochSamples + settings.batch - 1) / settings.batch;
        m_samples = m_steps * settings.batch;
    }

    std::int64_t totalSteps() const { return m_steps; }
    std::int64_t totalSamples() const { return m_samples; }
    std::int64_t epochsDone(std::int64_t samples) const { return samples / m_epochSamples; }

    double epochs(std::int64_t samples) const
    {
        return static_cast<double>(samples) / static_cast<double>(m_epochSamples);
    }

    double progress(std::int64_t samples) const
    {
        return static_cast<double>(samples) / static_cast<double>(m_samples);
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
    std::int64_t m_steps;
    std::int64_t m_samples = 0;
    double m_warmup;
};

} // namespace headroom
