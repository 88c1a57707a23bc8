#pragma once

#include "engine/metrics/coco_evaluator.h"

namespace headroom {

/// COCO's metrics by a protocol, with those of the boxes alone among the details, as "box_ap" and
/// "box_ap50".
class ShapeEvaluator : public Evaluator {
public:
    ShapeEvaluator(const std::vector<std::string>& classNames, std::size_t maxDetections,
                   const Protocol& protocol);

    void process(std::span<const GroundTruth> truths,
                 std::span<const Detection> detections) override;
    Scores evaluate() const override;
    std::vector<double> primaryOfEach(std::span<const Resample> resamples) const override
    {
        return m_shapes.primaryOfEach(resamples);
    }

private:
    CocoEvaluator m_shapes;
    std::optional<CocoEvaluator> m_boxes; ///< Unless the shapes are boxes.
};

} // namespace headroom
