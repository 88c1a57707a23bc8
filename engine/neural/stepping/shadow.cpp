#include "engine/neural/stepping/shadow.h"

namespace headroom {

Shadow::Shadow(const NamedTensors& parameters, const Device& device)
    : m_device(device), m_offloaded(device.isCard())
{
    for (const auto& [name, parameter] : parameters)
        m_tensors[name] = device.zerosOnHost(parameter);
}

void Shadow::setOffloaded(bool offloaded)
{
    if (offloaded == m_offloaded || !m_device.isCard())
        return;
    NamedTensors moved;
    for (const auto& [name, tensor] : m_tensors) {
        moved[name] =
            offloaded ? m_device.zerosOnHost(tensor) : torch::empty_like(tensor, m_device.place());
        moved[name].copy_(tensor);
    }
    m_tensors = std::move(moved);
    m_offloaded = offloaded;
}

Staging::Staging(const NamedTensors& parameters, const Device& device)
{
    if (parameters.empty() || !device.isCard())
        return;
    const auto largest = std::ranges::max_element(
        parameters, {}, [](const auto& item) { return item.second.numel(); });
    m_room = device.zerosOnHost(largest->second);
}

Tensor Staging::copyOf(const Tensor& parameter) const
{
    return m_room.as_strided(parameter.sizes(), parameter.strides()).copy_(parameter.detach());
}

} // namespace headroom
