#pragma once

#include "engine/core/units.h"

#include <optional>
#include <span>

namespace headroom {

/// How much more of a card Windows lets this process have. Empty if it does not know that adapter.
std::optional<Bytes> videoMemoryHeadroom(std::span<const char, 8> luid);

} // namespace headroom
