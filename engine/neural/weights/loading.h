#pragma once

#include "engine/neural/models/registry.h"

namespace headroom {

struct DescribedModel {
    ModelDescription description;
    std::shared_ptr<Network> module;
};

/// The network of a checkpoint, whose classes `description` may call by other names, or of
/// published weights that need no training.
DescribedModel trainedNetwork(const ModelDescription& description, const Path& weights);

/// Fills in all that `file` has for the network: a checkpoint of the same model, or its published
/// weights. Of the classifiers, the rows are taken whose classes have the same names.
/// `renamed`, unless empty, takes the place of a checkpoint's own names.
void loadWeights(const DescribedModel& network, SafetensorsReader& file,
                 const std::vector<std::string>& renamed = {});

} // namespace headroom
