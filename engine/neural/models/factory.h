#pragma once

#include "engine/catalogue/model_description.h"
#include "engine/neural/models/detector.h"

namespace headroom {

/// Builds a model of the catalogue. The seed alone decides its random weights.
std::shared_ptr<Detector> buildDetector(const ModelDescription& description, int seed = 0);

} // namespace headroom
