#pragma once

#include "engine/core/units.h"
#include "engine/options/device_id.h"

namespace headroom {

/// What a command that predicts may use. An empty optional is `auto`.
struct PredictionResources {
    std::optional<DeviceId>
        device; ///< By default, a card that no training needs, and otherwise the CPU.
    std::optional<Bytes> memory;
};

} // namespace headroom
