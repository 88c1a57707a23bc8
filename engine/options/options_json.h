#pragma once

#include "engine/options/device_id.h"
#include "engine/options/precision.h"
#include "engine/text/json.h"

namespace headroom {

inline void to_json(Json& json, const DeviceList& devices)
{
    json = devices.name();
}

inline void from_json(const Json& json, DeviceList& devices)
{
    const std::optional<DeviceList> named = DeviceList::named(json.get<std::string>());
    if (!named)
        throw Json::other_error::create(501, toText(json) + " names no devices", &json);
    devices = *named;
}

inline void to_json(Json& json, const DeviceId& device)
{
    json = device.name();
}

inline void from_json(const Json& json, DeviceId& device)
{
    device = json.get<DeviceList>().front();
}

inline void to_json(Json& json, Precision precision)
{
    json = nameOf(precision);
}

inline void from_json(const Json& json, Precision& precision)
{
    const std::optional<Precision> named = precisionNamed(json.get<std::string>());
    if (!named)
        throw Json::other_error::create(501, toText(json) + " names no precision", &json);
    precision = *named;
}

} // namespace headroom
