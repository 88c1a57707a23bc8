#include "engine/tasks/task.h"

#include "engine/metrics/shape_evaluator.h"
#include "engine/tasks/semantic_task.h"
#include "engine/tasks/shape_tasks.h"

namespace headroom {

const Task& Task::of(TaskKind kind)
{
    static const BoxTask boxes;
    static const MaskTask masks;
    static const KeypointTask keypoints;
    static const OrientedTask oriented;
    static const SemanticTask semantic;
    const std::array<const Task*, taskNames.size()> all{&boxes, &masks, &keypoints, &oriented,
                                                        &semantic};
    return *all.at(static_cast<std::size_t>(kind));
}

GroundTruth Task::truthOf(GroundTruth label) const
{
    label.shape = targetOf(label.shape);
    label.boxOnly = !isTaughtBy(label.shape);
    return label;
}

std::vector<GroundTruth> Task::truthsOf(const Image& image, const Dataset& dataset) const
{
    std::vector<GroundTruth> truths = groundTruthOf(image, dataset);
    for (GroundTruth& truth : truths) {
        truth.area = protocol().areaOf(truth.shape);
        truth = truthOf(truth);
    }
    return truths;
}

std::unique_ptr<Evaluator> Task::makeEvaluator(const std::vector<std::string>& classNames,
                                               std::size_t maxDetections) const
{
    return std::make_unique<ShapeEvaluator>(classNames, maxDetections, protocol());
}

std::unique_ptr<Evaluator> Task::evaluatorFor(std::span<const Image* const> images,
                                              const Dataset& dataset) const
{
    return makeEvaluator(dataset.classNames(), DetectionLimit::of(images, dataset, protocol()));
}

Scores Task::scoresOfNothing(std::span<const Image* const> images, const Dataset& dataset) const
{
    const std::unique_ptr<Evaluator> evaluator =
        makeEvaluator(dataset.classNames(), protocol().usualLimit);
    for (const Image* image : images)
        evaluator->process(truthsOf(*image, dataset), {});
    return evaluator->evaluate();
}

Review Task::review(std::span<const ImageResult> images, const std::vector<std::string>& classNames,
                    std::optional<double> threshold) const
{
    return reviewOf(images, classNames, protocol(), threshold);
}

bool Task::isAllowedBy(const Dataset& dataset) const
{
    return std::ranges::any_of(dataset.labelledImages(Split::Train), [this](const Image* image) {
        return std::ranges::any_of(image->annotations, [this](const Annotation& object) {
            return !object.crowd && isTaughtBy(object.shape);
        });
    });
}

TaskKind richestTaskOf(const Dataset& dataset)
{
    if (std::ranges::any_of(dataset.labelledImages(Split::Train), &Image::hasLabelMap))
        return TaskKind::Semantic;
    for (const TaskKind kind : {TaskKind::Keypoints, TaskKind::Masks, TaskKind::Oriented}) {
        if (Task::of(kind).isAllowedBy(dataset))
            return kind;
    }
    return TaskKind::Boxes;
}

} // namespace headroom
