#pragma once

#include "engine/catalogue/model_description.h"
#include "engine/neural/layers/conv_norm.h"
#include "engine/neural/models/detector.h"

namespace headroom {

/// What a run decides about its network.
struct ModelOptions {
    Norm norm = Norm::Group; ///< For the layers that published weights would cover.
    std::int64_t classes = 0;
    std::span<const std::string> classNames;
    ModelVariant variant;
    TaskKind task = TaskKind::Boxes;
    KeypointChannels keypoints;
};

using ModelBuilder = std::function<std::shared_ptr<Network>(const ModelOptions&)>;

/// Gives the detector the head on regions that its task needs, if it needs one.
void addRoiHead(Detector& detector, const ModelOptions& options, const RoiHeadDesign& forMasks,
                const RoiHeadDesign& forKeypoints);

/// A family's folder holds one of these at namespace scope for each of its rows in the catalogue.
/// Checkpoints name their model, so a released design changes only with `ModelVariant::revision`.
struct RegisterModel {
    RegisterModel(const std::string& name, ModelBuilder build);
};

/// Builds a model of the catalogue. The seed alone decides its random weights.
std::shared_ptr<Network> buildNetwork(const ModelDescription& description, int seed = 0);

} // namespace headroom
