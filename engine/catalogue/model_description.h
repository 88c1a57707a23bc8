#pragma once

#include "engine/catalogue/input_view.h"
#include "engine/catalogue/model_variant.h"
#include "engine/dataset/fingerprint.h"
#include "engine/dataset/pixel_mapping.h"
#include "engine/dataset/skeleton.h"
#include "engine/tasks/task_kind.h"
#include "engine/weights/safetensors.h"

#include <optional>
#include <set>
#include <string>
#include <vector>

namespace headroom {

/// Everything needed to build a network again. Each checkpoint carries one in its metadata.
struct ModelDescription {
    std::string name;
    std::vector<std::string> classes; ///< Indexed by label.
    InputView view;
    bool pretrainedBackbone = false; ///< Frozen BatchNorm if so, else GroupNorm.
    PixelMapping mapping;            ///< Of the project that it was trained on.

    /// The `shortDigestOf` of each image that it, or any run that it goes back to, was trained on.
    /// Files of earlier releases do not say.
    std::optional<std::set<std::string>> learnt;
    TaskKind task = TaskKind::Boxes;
    ModelVariant variant;
    /// The typical size of a pretrained backbone's kernels when the run began. See `Recipe`.
    std::optional<double> kernelScale;
    std::vector<Skeleton> skeletons; ///< Indexed by label, if the task is keypoints.

    /// Throws for a file that is no checkpoint, or one in a newer format.
    static ModelDescription of(const SafetensorsReader& checkpoint);
    /// Of a model as it was published for COCO, which has no mapping of its own.
    static ModelDescription ofPublished(const std::string& model, int size,
                                        const PixelMapping& mapping);
    Metadata toMetadata() const;

    bool operator==(const ModelDescription&) const = default;
};

/// Enough of an image's digest to know it again.
inline std::string shortDigestOf(const Fingerprint& fingerprint)
{
    return fingerprint.digest.substr(0, 12);
}

bool isCheckpoint(const SafetensorsReader& file);

/// Where a run stood, as JSON. The trainer alone knows the rest of it.
inline constexpr const char* positionKey = "position";
std::int64_t stepOf(const SafetensorsReader& checkpoint);

/// The description in the file that a run of `model` starts from, or nothing for published weights.
/// Throws for a checkpoint of another model.
std::optional<ModelDescription> earlierRunIn(const Path& weights, const std::string& model);

} // namespace headroom
