#pragma once

#include "engine/catalogue/model_description.h"
#include "engine/onnx/trace.h"
#include "engine/postprocessing/nms.h"

#include <span>

// The two forms of an exported detector. docs/export.md gives their inputs, outputs and metadata,
// on which other programs rely.
namespace headroom::onnx {

struct ExportSpec {
    ModelDescription model;
    PostprocessOptions postprocessOptions;
    /// For a head that takes one image at a time, the most candidates that it gives.
    std::optional<std::int64_t> maxCandidates;
    double threshold = 0;
    std::optional<Size> rawCanvas; ///< If given, the raw form is meant.
    Type weightType = Type::Float;
};

/// The names of the constants that scores are compared with, as in `ScoreCutoff`.
inline constexpr const char* thresholdName = "threshold";
inline constexpr const char* uncappedName = "uncapped";

/// The shapes, [N, H, W, 3], on which the network has to be traced.
std::vector<Ints> inputsToTrace(const ExportSpec& spec);

/// The traces' outputs are those of `Detector::rawOutputs`. `roiHead` is as `scanRegions` takes it.
void buildDetector(Graph& graph, const ExportSpec& spec, std::span<const Trace> traces,
                   const std::optional<Trace>& roiHead);

Metadata metadataOf(const ExportSpec& spec);

} // namespace headroom::onnx
