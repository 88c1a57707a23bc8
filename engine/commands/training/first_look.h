#pragma once

#include "engine/catalogue/catalogue.h"
#include "engine/core/monitor.h"
#include "engine/dataset/dataset.h"
#include "engine/options/resources.h"

namespace headroom {

/// Runs a model, as it was published for COCO, over a few dozen training images at that size, and
/// gives its `transferScore`. The answer is empty if the model cannot be loaded or run.
///
/// What it finds is kept in the user's cache. So `plan` and `train` agree, and corrected labels
/// are scored again at once.
std::optional<double> lookAtData(const CatalogueEntry& model, const Dataset& dataset, int size,
                                 const PredictionResources& resources, const Monitor& monitor);

} // namespace headroom
