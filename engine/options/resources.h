#pragma once

#include "engine/core/units.h"

#include <optional>
#include <string>

namespace headroom {

/// What a command that predicts may use. Both are spelled as the settings of the same names are.
struct PredictionResources {
    /// With `auto`, a card that no training needs, and otherwise the CPU. Of a list, the first.
    std::string device = "auto";
    std::optional<Bytes> memory;
};

} // namespace headroom
