#pragma once

#include "engine/dataset/dataset.h"
#include "engine/options/settings.h"

#include <functional>

namespace headroom {

/// What `chooseModel` has to find out about a model. Each may be slow, so it asks only what can
/// change its answer.
struct ModelTrials {
    std::function<bool(const CatalogueEntry&)> fits;
    /// Whether its published weights are here, or can be downloaded.
    std::function<bool(const CatalogueEntry&)> hasWeights;
    /// Its `transferScore` on some training images, or nothing if its weights do not load.
    std::function<std::optional<double>(const CatalogueEntry&)> look;
};

struct ModelChoice {
    std::string model;
    std::string reason; ///< A sentence.
};

/// What `model: auto` comes to, for a run that does not start from an earlier one.
///
/// A detector that was trained on COCO is taken if it already finds the objects, and a dense model
/// otherwise. If no model fits, the answer is the lightest. Random weights are never chosen for
/// want of a download: if no weights are to be had, the answer is a model that needs them.
ModelChoice chooseModel(const Dataset& dataset, const Settings& settings,
                        const ModelTrials& trials);

} // namespace headroom
