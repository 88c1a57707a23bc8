#include "engine/neural/device/hardware.h"

#include "engine/neural/device/cpu_device.h"

#include <ranges>

namespace headroom {

Hardware Hardware::open(const DeviceList& ids, PagePool* images, const CardHints& hints)
{
    Hardware hardware{std::make_shared<CpuDevice>(images)};
    for (const DeviceId id : ids)
        hardware.devices.push_back(id.card ? openCard(*id.card, hints) : hardware.host);
    return hardware;
}

Memory Hardware::supply() const
{
    return {std::ranges::min(devices | std::views::transform(&Device::supply)), host->supply()};
}

Bytes Hardware::used() const
{
    return std::ranges::max(devices | std::views::transform(&Device::used));
}

Bytes Hardware::peak() const
{
    return std::ranges::max(devices | std::views::transform(&Device::peak));
}

void Hardware::setLimit(Memory limit) const
{
    host->setLimit(limit.host);
    for (const auto& device : devices)
        device->setLimit(limit.device);
}

void Hardware::release() const
{
    host->release();
    for (const auto& device : devices)
        device->release();
}

} // namespace headroom
