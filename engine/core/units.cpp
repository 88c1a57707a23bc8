#include "engine/core/units.h"

#include <cmath>
#include <format>

namespace headroom {

std::string formatBytes(Bytes bytes)
{
    const auto amount = static_cast<double>(bytes);
    if (bytes >= gibibyte)
        return std::format("{:.2f} GiB", amount / gibibyte);
    if (bytes >= mebibyte)
        return std::format("{:.0f} MiB", amount / mebibyte);
    return std::format("{:.0f} KiB", amount / 1024);
}

std::string formatDuration(double seconds)
{
    if (seconds < 100)
        return std::format("{:.0f} s", seconds);
    const long long minutes = std::llround(seconds / 60);
    if (minutes < 60)
        return std::format("{} min", minutes);
    return std::format("{} h {:02} min", minutes / 60, minutes % 60);
}

} // namespace headroom
