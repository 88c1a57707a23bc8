#pragma once

#include "engine/core/json.h"
#include "engine/planning/profile.h"

// Profiles are a cache that each build keeps for itself, so this form is no stored format.
namespace headroom {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Line, fixed, perPixel)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PassProfile, moments, activations, loss, seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Subject, model, pretrainedBackbone, freeze, classes, devices,
                                   precision, threads)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Profile, subject, precision, onCard, remark, context, program,
                                   perTrainingShape, perPredictionShape, weights, trainable,
                                   largestTensor, plain, recomputing, prediction, perObject,
                                   lossOfOneImage, secondsPerImage, secondsPerWeightByte,
                                   secondsPerDecodedPixel, secondsPerPlacedPixel)

} // namespace headroom
