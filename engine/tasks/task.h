#pragma once

#include "engine/metrics/review.h"
#include "engine/tasks/task_kind.h"

#include <memory>

namespace headroom {

/// What a model is trained to find. It owns all that differs between boxes, masks, keypoints,
/// rotated boxes and label maps outside the network, so that the loader and the training loop need
/// not know.
class Task {
public:
    virtual ~Task() = default;

    static const Task& of(TaskKind kind);

    /// What its labels are called in a message, such as "masks".
    virtual std::string labelNoun() const = 0;
    /// Whether a label has the part that it is about. One that lacks it still teaches the box.
    virtual bool isTaughtBy(const Shape& label) const = 0;
    /// The part of a label that the network learns from. The loader transforms only that.
    virtual Shape targetOf(const Shape& label) const = 0;
    /// What is left of a target within `window`. Its box has no area if that is nothing.
    virtual Shape visiblePartOf(const Shape& target, const Box& window) const
    {
        return target.clipped(window);
    }
    virtual const Protocol& protocol() const = 0;
    /// The outputs of an exported ONNX file that follow "boxes", "scores" and "labels".
    virtual std::vector<std::string> exportOutputs() const = 0;

    /// With only the part of its shape that is scored.
    GroundTruth truthOf(GroundTruth label) const;
    virtual std::vector<GroundTruth> truthsOf(const Image& image, const Dataset& dataset) const;

    /// `maxDetections` count per image and class.
    virtual std::unique_ptr<Evaluator> makeEvaluator(const std::vector<std::string>& classNames,
                                                     std::size_t maxDetections) const;
    /// With the limit on detections that suits those images.
    std::unique_ptr<Evaluator> evaluatorFor(std::span<const Image* const> images,
                                            const Dataset& dataset) const;
    /// What finding nothing in the images scores, which tells what any score of them rests on.
    Scores scoresOfNothing(std::span<const Image* const> images, const Dataset& dataset) const;
    /// See `reviewOf`.
    virtual Review review(std::span<const ImageResult> images,
                          const std::vector<std::string>& classNames,
                          std::optional<double> threshold) const;

    /// Whether any object of the train split teaches it.
    bool isAllowedBy(const Dataset& dataset) const;
};

/// The task that uses the most of what the labels hold.
TaskKind richestTaskOf(const Dataset& dataset);

} // namespace headroom
