#pragma once

#include "engine/weights/hub.h"

#include <optional>
#include <string>
#include <vector>

namespace headroom {

/// What is known about a model without LibTorch. `neural/models/factory.cpp` builds each by name.
struct CatalogueEntry {
    std::string name;
    std::string summary;
    std::optional<HubFile> pretrainedBackbone;
    std::string lighter; ///< The model to suggest when this one does not fit, if any.
};

/// The default model comes first.
const std::vector<CatalogueEntry>& catalogue();
std::vector<std::string> modelNames();
const CatalogueEntry& catalogueEntry(const std::string& name);

/// Inputs are padded to a multiple of this, the coarsest stride of any model.
inline constexpr int inputAlignment = 32;

} // namespace headroom
