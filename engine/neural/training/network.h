#pragma once

#include "engine/neural/models/factory.h"
#include "engine/options/settings.h"

namespace headroom {

struct Network {
    ModelDescription description;
    std::shared_ptr<Detector> detector;
};

/// A run's network before its first step: random, on a published backbone, or an earlier run's.
Network initialNetwork(const Settings& settings, std::vector<std::string> classes,
                       const std::optional<Path>& weights);

/// Fills a backbone with frozen BatchNorm from its published weights.
void loadPublishedWeights(Backbone& backbone, SafetensorsReader& file);

} // namespace headroom
