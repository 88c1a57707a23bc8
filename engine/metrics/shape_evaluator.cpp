#include "engine/metrics/shape_evaluator.h"

namespace headroom {

ShapeEvaluator::ShapeEvaluator(const std::vector<std::string>& classNames,
                               std::size_t maxDetections, const Protocol& protocol)
    : m_shapes(classNames, maxDetections, protocol)
{
    if (protocol.similarity != boxSimilarity)
        m_boxes.emplace(classNames, maxDetections);
}

void ShapeEvaluator::process(std::span<const GroundTruth> truths,
                             std::span<const Detection> detections)
{
    m_shapes.process(truths, detections);
    if (!m_boxes)
        return;
    std::vector<GroundTruth> all(truths.begin(), truths.end());
    for (GroundTruth& truth : all)
        truth.boxOnly = false;
    m_boxes->process(all, detections);
}

Scores ShapeEvaluator::evaluate() const
{
    Scores scores = m_shapes.evaluate();
    const Metrics ofBoxes = m_boxes ? m_boxes->evaluate().metrics : scores.metrics;
    for (const auto& [name, value] : ofBoxes)
        scores.details.push_back({"box_" + name, value});
    return scores;
}

} // namespace headroom
