#pragma once

#include "engine/metrics/coco_evaluator.h"
#include "engine/tasks/task.h"

namespace headroom {

/// Object detection with upright boxes, scored as in COCO.
class BoxTask : public Task {
public:
    std::string name() const override { return "boxes"; }
    Shape targetOf(const Shape& label) const override { return label.box; }

    std::unique_ptr<Evaluator> makeEvaluator(const std::vector<std::string>& classNames,
                                             std::size_t maxDetections) const override
    {
        return std::make_unique<CocoEvaluator>(classNames, maxDetections, boxSimilarity);
    }

    std::vector<std::string> exportOutputs() const override
    {
        return {"boxes", "scores", "labels"};
    }
};

} // namespace headroom
