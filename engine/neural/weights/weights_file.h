#pragma once

#include "engine/catalogue/model_description.h"
#include "engine/neural/models/model.h"

namespace headroom {

/// What the names of a model's tensors start with in a checkpoint.
inline constexpr const char* weightsPrefix = "weights.";
inline constexpr const char* averagePrefix = "average.";

/// A checkpoint with nothing but what it takes to predict, or to start another run from.
void writeWeights(const Path& file, const ModelDescription& description, const Model& model,
                  torch::Dtype kernelType);
/// The tensor that a checkpoint predicts with in place of a model's `name`: the average, if it has
/// one.
std::string inferenceTensorName(const SafetensorsReader& file, const std::string& name);

} // namespace headroom
