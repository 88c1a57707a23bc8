#pragma once

#include "engine/metrics/evaluator.h"

#include <memory>

namespace headroom {

/// What a model is trained to find. It owns all that differs between boxes, masks and keypoints
/// outside the network, so that the loader, the training loop and the export need not know.
class Task {
public:
    virtual ~Task() = default;

    /// As checkpoints store it.
    virtual std::string name() const = 0;
    /// The part of a label that the network learns from. The loader transforms only that.
    virtual Shape targetOf(const Shape& label) const = 0;
    /// `maxDetections` count per image and class.
    virtual std::unique_ptr<Evaluator> makeEvaluator(const std::vector<std::string>& classNames,
                                                     std::size_t maxDetections) const = 0;
    /// The outputs of an exported ONNX file, in order.
    virtual std::vector<std::string> exportOutputs() const = 0;

    /// With the limit on detections that suits those images.
    std::unique_ptr<Evaluator> evaluatorFor(std::span<const Image* const> images,
                                            const Dataset& dataset) const;
    /// What finding nothing in the images scores, which tells what any score of them rests on.
    Scores scoresOfNothing(std::span<const Image* const> images, const Dataset& dataset) const;
};

/// Throws if there is no such task.
const Task& taskNamed(std::string_view name);

} // namespace headroom
