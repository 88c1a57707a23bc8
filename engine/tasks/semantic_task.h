#pragma once

#include "engine/dataset/label_painter.h"
#include "engine/metrics/semantic_evaluator.h"
#include "engine/tasks/task.h"

namespace headroom {

/// Semantic segmentation: a class for each pixel. Its targets and truths come from a
/// `LabelPainter`.
class SemanticTask : public Task {
public:
    std::string labelNoun() const override { return "label maps or masks"; }
    bool isTaughtBy(const Shape& label) const override { return !label.mask().empty(); }
    Shape targetOf(const Shape& label) const override { return label; }
    const Protocol& protocol() const override { return maskProtocol; }
    std::vector<std::string> exportOutputs() const override { return {}; }

    std::vector<GroundTruth> truthsOf(const Image& image, const Dataset& dataset) const override
    {
        std::vector<GroundTruth> truths;
        for (auto& [label, pixels] : LabelPainter(dataset).labelMapOf(image).regions())
            truths.push_back({Shape::stuff(std::move(pixels)), label});
        return truths;
    }

    std::unique_ptr<Evaluator> makeEvaluator(const std::vector<std::string>& classNames,
                                             std::size_t /*maxDetections*/) const override
    {
        return std::make_unique<SemanticEvaluator>(classNames);
    }

    Review review(std::span<const ImageResult> images, const std::vector<std::string>& classNames,
                  std::optional<double> /*threshold*/) const override
    {
        return reviewOfLabelMaps(images, classNames);
    }
};

} // namespace headroom
