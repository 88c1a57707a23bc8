#pragma once

#include "engine/dataset/dataset.h"
#include "engine/neural/models/factory.h"
#include "engine/project/run_folder.h"

namespace headroom {

struct DescribedModel {
    ModelDescription description;
    std::shared_ptr<Detector> detector;
};

/// A run's network before its first step: random, from published weights, or an earlier run's.
DescribedModel initialNetwork(const Settings& settings, const Dataset& dataset,
                              const RunOrigin& origin);

/// The network of a checkpoint, whose classes `description` may call by other names, or of
/// published weights that need no training.
DescribedModel trainedNetwork(const ModelDescription& description, const Path& weights);

/// Fills in all that `file` has for the network: a checkpoint of the same model, or its published
/// weights. Of the classifiers, the rows are taken whose classes have the same names.
/// `renamed`, unless empty, takes the place of a checkpoint's own names.
void loadWeights(const DescribedModel& network, SafetensorsReader& file,
                 const std::vector<std::string>& renamed = {});

} // namespace headroom
