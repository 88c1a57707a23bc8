#pragma once

#include <cstdint>
#include <string>

namespace headroom {

using Bytes = std::int64_t;

inline constexpr Bytes mebibyte = Bytes{1} << 20;
inline constexpr Bytes gibibyte = Bytes{1} << 30;

/// "640 MiB", "1.50 GiB".
std::string formatBytes(Bytes bytes);

/// "45 s", "12 min", "3 h 05 min".
std::string formatDuration(double seconds);

} // namespace headroom
