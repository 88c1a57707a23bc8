#pragma once

#include "engine/catalogue/model_description.h"
#include "engine/postprocessing/detection.h"

namespace headroom {

/// Where a predictor gets its model: all that loading depends on.
struct ModelSource {
    enum class Format {
        Checkpoint,
        PublishedWeights, ///< Of a model that needs no training.
        Onnx,             ///< An export that does its own pre- and post-processing.
        RawOnnx,
        Quick, ///< A head that a `LearnJob` wrote, on the frozen `backbone`.
    };

    Format format = Format::Checkpoint;
    Path file;
    ModelDescription description; ///< Its classes may have been renamed since the file was written.
    /// What every input is padded to, as it is for the raw form of an export.
    std::optional<Size> canvas;
    /// For `Onnx`: it takes the place of the file's own threshold.
    std::optional<ScoreCutoff> onnxCutoff;
    Path backbone;

    static ModelSource ofCheckpoint(const Path& file)
    {
        return {Format::Checkpoint, file, ModelDescription::of(SafetensorsReader(file))};
    }

    bool operator==(const ModelSource&) const = default;
};

} // namespace headroom
