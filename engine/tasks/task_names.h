#pragma once

namespace headroom {

/// The task of a run that names none.
inline constexpr const char* defaultTaskName = "boxes";

} // namespace headroom
