#include "engine/tasks/task.h"

#include "engine/core/error.h"
#include "engine/metrics/coco_evaluator.h"
#include "engine/tasks/box_task.h"

#include <format>

namespace headroom {

std::unique_ptr<Evaluator> Task::evaluatorFor(std::span<const Image* const> images,
                                              const Dataset& dataset) const
{
    return makeEvaluator(dataset.classNames(), DetectionLimit::of(images, dataset));
}

Scores Task::scoresOfNothing(std::span<const Image* const> images, const Dataset& dataset) const
{
    const std::unique_ptr<Evaluator> evaluator =
        makeEvaluator(dataset.classNames(), DetectionLimit::usual);
    for (const Image* image : images)
        evaluator->process(groundTruthOf(*image, dataset), {});
    return evaluator->evaluate();
}

const Task& taskNamed(std::string_view name)
{
    static const BoxTask boxes;
    for (const Task* task : std::array<const Task*, 1>{&boxes}) {
        if (task->name() == name)
            return *task;
    }
    throw badInput(std::format("this version of Headroom has no task named '{}'", name));
}

} // namespace headroom
