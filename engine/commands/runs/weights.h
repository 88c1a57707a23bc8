#pragma once

#include "engine/core/monitor.h"
#include "engine/options/settings.h"

// Finds the files that networks are loaded from.
namespace headroom {

/// Downloads the model's published weights, unless they are here. `otherwise` is advice for a user
/// who is offline, after that to fetch the file by hand.
Path downloadWeights(const CatalogueEntry& model, const Monitor& monitor,
                     std::string_view otherwise);

/// Whether a run with these settings would have a pretrained backbone. It downloads nothing.
bool hasPretrainedBackbone(const Settings& settings);

/// Also makes a path in `settings` absolute, since the run will be resumed from other folders.
std::optional<Path> findInitialWeights(Settings& settings, const Monitor& monitor);

} // namespace headroom
