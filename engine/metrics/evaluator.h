#pragma once

#include "engine/metrics/matching.h"
#include "engine/metrics/scores.h"

namespace headroom {

using Resample = std::vector<int>;

/// Scores a model, an image at a time.
class Evaluator {
public:
    virtual ~Evaluator() = default;

    virtual void process(std::span<const GroundTruth> truths,
                         std::span<const Detection> detections) = 0;
    /// Of the images so far.
    virtual Scores evaluate() const = 0;
    /// The primary metric of each resample, which says how often each image so far is drawn.
    virtual std::vector<double> primaryOfEach(std::span<const Resample> resamples) const = 0;
};

} // namespace headroom
