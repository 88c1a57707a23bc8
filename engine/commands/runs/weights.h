#pragma once

#include "engine/core/monitor.h"
#include "engine/options/settings.h"

// Finds the files that networks are loaded from.
namespace headroom {

/// Downloads published weights, unless they are here. `otherwise` is advice for a user who is
/// offline, after that to fetch the file by hand.
Path downloadWeights(const PublishedWeights& weights, const Monitor& monitor,
                     std::string_view otherwise);

/// Whether the model's published weights are here, after an attempt to download them if need be.
/// It gives up sooner than `downloadWeights`, and does not try again for a few minutes.
bool tryToGetWeights(const CatalogueEntry& model, const Monitor& monitor);

/// The checkpoint or the published file that the settings name, if they name one.
std::optional<Path> givenWeights(const Settings& settings);

/// Also makes a path in `settings` absolute, since the run will be resumed from other folders.
std::optional<Path> findInitialWeights(Settings& settings, const Monitor& monitor);

} // namespace headroom
