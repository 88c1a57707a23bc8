#include "engine/neural/stepping/offloadable_state.h"

namespace headroom {

OffloadableState::OffloadableState(const NamedTensors& parameters, const Device& device)
    : m_device(device.torchDevice()), m_offloaded(device.isCard())
{
    for (const auto& [name, parameter] : parameters)
        m_tensors[name] = torch::zeros_like(parameter, torch::kCPU);
}

void OffloadableState::setOffloaded(bool offloaded)
{
    if (offloaded == m_offloaded || m_device.is_cpu())
        return;
    NamedTensors moved;
    for (const auto& [name, tensor] : m_tensors)
        moved[name] = tensor.to(offloaded ? torch::kCPU : m_device);
    m_tensors = std::move(moved);
    m_offloaded = offloaded;
}

} // namespace headroom
