#pragma once

#include "engine/catalogue/model_description_json.h"
#include "engine/options/options_json.h"
#include "engine/planning/profile.h"
#include "engine/text/json.h"

// Profiles are a cache that each build keeps for itself, so this form is no stored format.
namespace headroom {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LinearCost, fixed, perPixel)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PassProfile, moments, activations, seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LossProfile, ofOneImage, perFurtherImage, perImageInGroup)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MuonProfile, kernels, workspace, seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ModelVariant, revision, fineLevel, shapeStream)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ComputeMode, precision, channelsLast)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ProbeConfig, model, pretrainedBackbone, freeze, classes, devices,
                                   precision, threads, variant, task, keypointChannels)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Profile, config, modes, onCard, remark, context, program,
                                   perTrainingShape, perPredictionShape, weights, trainable,
                                   largestTensor, plain, recomputing, prediction, perObject, loss,
                                   muon, secondsPerImage, secondsPerGroup, secondsPerWeightByte,
                                   secondsPerDecodedPixel, secondsPerPlacedPixel)

} // namespace headroom
