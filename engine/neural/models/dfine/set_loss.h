#pragma once

#include "engine/neural/boxes/padded_targets.h"
#include "engine/neural/models/dfine/decoder.h"

namespace headroom::dfine {

/// Which of one image's queries answer for which of its objects.
struct ImageMatching {
    std::vector<std::pair<std::int64_t, std::int64_t>> pairs; ///< A query and its object.
    std::int64_t queries = 0;                                 ///< Without any padding.
    double perObject = 1; ///< What its losses are multiplied by.
};

/// The same for some images, in tensors.
struct Matching {
    Tensor images;  ///< [K]
    Tensor queries; ///< [K]
    Tensor objects; ///< [K]
    Tensor weights; ///< [N, Q]: the image's `perObject`, or 0 for padding.
    /// [N, Q]: makes an image's paired queries and its others each count by the root of their
    /// number; 0 for padding.
    Tensor balance;

    static Matching of(std::span<const ImageMatching> images, torch::Device device);
};

/// D-FINE's losses for some images, with their published weights.
struct SetLoss {
    PaddedTargets truth; ///< Its boxes are corners, as shares of the input.
    double perImage = 1;

    /// For each stage, the one-to-one matching with the least cost in class, distance and overlap.
    /// It waits for the device once. `targets` are those of `truth`.
    std::vector<Matching> match(const std::vector<QueryPrediction>& stages,
                                std::span<const Target> targets, double perObject) const;

    /// "class" (varifocal), "box" (L1) and "overlap" (generalised IoU). Where there are edge
    /// distributions, "refinement" pulls them to the truth, and "distillation" to the teacher's.
    NamedTensors of(const QueryPrediction& prediction, const Matching& matching,
                    const QueryPrediction& teacher) const;
};

} // namespace headroom::dfine
