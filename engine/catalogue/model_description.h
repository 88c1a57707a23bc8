#pragma once

#include "engine/catalogue/view.h"
#include "engine/dataset/levels.h"
#include "engine/weights/safetensors.h"

#include <optional>
#include <string>
#include <vector>

namespace headroom {

/// Everything needed to build a network again. Each checkpoint carries one in its metadata.
struct ModelDescription {
    std::string name;
    std::vector<std::string> classes; ///< Indexed by label.
    View view;
    bool pretrainedBackbone = false; ///< Frozen BatchNorm if so, else GroupNorm.
    std::optional<Levels> levels;    ///< Of the project that it was trained on.

    /// Throws for a file that is no checkpoint, or one in a newer format.
    static ModelDescription of(const SafetensorsReader& checkpoint);
    Metadata toMetadata() const;
};

bool isCheckpoint(const SafetensorsReader& file);

/// Whether `model` has a pretrained backbone if it starts from that file: published weights, or a
/// checkpoint that had one. Throws for a checkpoint of another model.
bool givesPretrainedBackbone(const Path& weights, const std::string& model);

} // namespace headroom
