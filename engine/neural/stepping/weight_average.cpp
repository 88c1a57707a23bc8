#include "engine/neural/stepping/weight_average.h"

namespace headroom {

WeightAverage::WeightAverage(NamedTensors parameters, const Device& device)
    : m_parameters(std::move(parameters)),
      m_averages(m_parameters, device),
      m_staging(m_parameters, device)
{
    for (const auto& [name, average] : state())
        average.copy_(m_parameters.at(name).detach());
}

void WeightAverage::update(std::int64_t updateNumber)
{
    const double share = std::max(10 / static_cast<double>(updateNumber + 9), 1.0 / 5000);
    for (const auto& [name, average] : state()) {
        const Tensor parameter = m_parameters.at(name).detach();
        average.lerp_(m_averages.isOffloaded() ? m_staging.copyOf(parameter) : parameter, share);
    }
}

void WeightAverage::exchange()
{
    for (const auto& [name, average] : state()) {
        const Tensor& parameter = m_parameters.at(name);
        if (m_averages.isOffloaded()) {
            const Tensor own = m_staging.copyOf(parameter);
            parameter.detach().copy_(average);
            average.copy_(own);
        } else {
            const Tensor own = parameter.data();
            parameter.set_data(average);
            average.set_data(own);
        }
    }
}

} // namespace headroom
