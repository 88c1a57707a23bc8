#pragma once

#include "engine/weights/safetensors.h"

#include <string>
#include <vector>

namespace headroom {

/// Everything needed to build a network again. Each checkpoint carries one in its metadata.
struct ModelDescription {
    std::string name;
    std::vector<std::string> classes; ///< Indexed by label.
    int inputSize = 0;                ///< The longest side of the network's input, in pixels.
    bool pretrainedBackbone = false;  ///< Frozen BatchNorm if so, else GroupNorm.

    /// Throws for a file that is no checkpoint, or one in a newer format.
    static ModelDescription of(const SafetensorsReader& checkpoint);
    Metadata toMetadata() const;
};

bool isCheckpoint(const SafetensorsReader& file);

} // namespace headroom
