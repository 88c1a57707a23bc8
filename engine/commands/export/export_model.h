#pragma once

#include "engine/catalogue/model_description.h"
#include "engine/core/monitor.h"
#include "engine/metrics/agreement.h"
#include "engine/metrics/coco_evaluator.h"
#include "engine/options/resources.h"

namespace headroom {

enum class ModelFormat { Onnx, Safetensors };

/// Also its files' extension.
std::string nameOf(ModelFormat format);
ModelFormat modelFormatNamed(const std::string& name);

struct ModelExportRequest {
    Path run; ///< A run's folder, a checkpoint, or the name of `readyMadeModel()`.
    Path file;
    ModelFormat format = ModelFormat::Onnx;
    bool raw = false;
    bool fp16 = false;
    std::optional<double> threshold; ///< By default, the one that a review of the run suggests.
    /// An image or a folder to verify on, in place of the run's validation images.
    std::optional<Path> images;
    /// The user has agreed that `file` is replaced, whatever it is.
    bool replace = false;
    /// For Headroom's own predictions in the verification. An ONNX file runs on the CPU.
    PredictionResources resources;
};

/// How Headroom, or the exported file, did on the images of a verification.
struct Performance {
    Scores scores;      ///< Not measured without labels.
    double seconds = 0; ///< The median for an image, on the CPU.
};

struct Verification {
    std::size_t images = 0;
    Agreement agreement;
    Performance own;
    Performance exported;
};

struct ExportedModel {
    ModelExportRequest request; ///< With the threshold that was taken.
    ModelDescription model;
    std::optional<Size> canvas; ///< The input of the raw form.
    Bytes size = 0;
    Verification verification;

    /// Beside the file, for its model card, description and samples.
    Path companion() const;
    /// Rows of a name and a value, for people to read.
    std::vector<std::pair<std::string, std::string>> summaryRows() const;
};

/// Writes the file aside and verifies it. If that fails, this throws and nothing has changed.
ExportedModel exportModel(const ModelExportRequest& request, const Monitor& monitor);

} // namespace headroom
