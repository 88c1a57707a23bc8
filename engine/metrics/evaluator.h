#pragma once

#include "engine/metrics/matching.h"
#include "engine/metrics/scores.h"

namespace headroom {

/// Scores a model, an image at a time.
class Evaluator {
public:
    virtual ~Evaluator() = default;

    virtual void process(std::span<const GroundTruth> truths,
                         std::span<const Detection> detections) = 0;
    /// Of the images so far.
    virtual Scores evaluate() const = 0;
};

} // namespace headroom
