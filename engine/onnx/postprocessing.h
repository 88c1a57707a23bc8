#pragma once

#include "engine/onnx/graph.h"
#include "engine/postprocessing/nms.h"

namespace headroom::onnx {

/// Boxes, best first, that compete within their groups.
struct NmsInputs {
    Value boxes;  ///< [K, 4]
    Value groups; ///< [K], from 0
    std::int64_t groupCount = 0;
    std::optional<Value> uncapped; ///< A size: no limit drops any of the first that many.
};

/// The rising indices of the first `most` that survive suppression.
Value nms(const NmsInputs& inputs, double maxIou, std::int64_t most);

/// Detections, best first.
struct DetectionValues {
    Value boxes;                  ///< [n, 4]
    Value scores;                 ///< [n]
    Value labels;                 ///< [n]
    std::optional<Value> rotated; ///< [n, 5]

    DetectionValues rows(const Value& indices) const;
    DetectionValues withArea() const;
    /// Within a frame at the origin, given as its width, height, width and height.
    DetectionValues withAreaIn(const Value& frame) const;
    /// `limitLowScores` as nodes.
    DetectionValues limited(std::int64_t most, const Value& uncapped) const;
};

/// A `ScoreCutoff`, as two numbers of the graph.
struct CutoffValues {
    Value least;
    Value uncapped;
};

/// As `Candidates`, for one image.
struct CandidateValues {
    Value scores;                 ///< [P, classes]
    Value boxes;                  ///< [P, 4]
    std::optional<Value> rotated; ///< [P, 5]
};

/// `selectDetections` as nodes.
DetectionValues postprocess(const CandidateValues& candidates, std::int64_t classes,
                            const PostprocessOptions& postprocessOptions,
                            const CutoffValues& cutoff);

} // namespace headroom::onnx
