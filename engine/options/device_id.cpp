#include "engine/options/device_id.h"

#include "engine/text/text.h"

#include <algorithm>
#include <charconv>

namespace headroom {
namespace {

std::optional<DeviceId> deviceNamed(std::string_view name)
{
    if (name == "cpu" || name == "cuda")
        return name == "cpu" ? DeviceId::cpu() : DeviceId::cuda(0);
    constexpr std::string_view prefix = "cuda:";
    if (!name.starts_with(prefix))
        return std::nullopt;
    std::uint8_t index = 0;
    const char* end = name.data() + name.size();
    const auto [stop, error] = std::from_chars(name.data() + prefix.size(), end, index);
    return error == std::errc() && stop == end && index < 100 ? std::optional(DeviceId::cuda(index))
                                                              : std::nullopt;
}

} // namespace

std::optional<DeviceList> DeviceList::named(std::string_view text)
{
    constexpr std::size_t mostDevices = 16;
    DeviceList devices;
    for (const std::string& name : split(text, ",")) {
        const std::optional<DeviceId> device = deviceNamed(name);
        if (!device || (!devices.empty() && device->isCard() != devices.hasCards()))
            return std::nullopt;
        devices.push_back(*device);
    }
    const bool hasGaps = std::ranges::count(text, ',') >= std::ssize(devices);
    return hasGaps || devices.size() > mostDevices ? std::nullopt : std::optional(devices);
}

} // namespace headroom
