#include "engine/neural/training/weight_average.h"

namespace headroom {

WeightAverage::WeightAverage(NamedTensors parameters) : m_parameters(std::move(parameters))
{
    for (const auto& [name, parameter] : m_parameters)
        m_averages[name] = parameter.detach().clone();
}

void WeightAverage::update(std::int64_t updateNumber)
{
    const double share = std::max(10 / static_cast<double>(updateNumber + 9), 1.0 / 5000);
    for (const auto& [name, average] : m_averages)
        average.lerp_(m_parameters.at(name).detach(), share);
}

void WeightAverage::exchange()
{
    for (const auto& [name, average] : m_averages) {
        const Tensor& parameter = m_parameters.at(name);
        const Tensor own = parameter.data();
        parameter.set_data(average);
        average.set_data(own);
    }
}

} // namespace headroom
