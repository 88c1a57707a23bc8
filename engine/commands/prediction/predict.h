#pragma once

#include "engine/core/monitor.h"
#include "engine/formats/coco_results.h"
#include "engine/metrics/review.h"
#include "engine/options/resources.h"

#include <optional>

// In these commands, `run` is a run's folder, which stands for its best checkpoint, or one of
// the checkpoint files in it.
namespace headroom {

struct Evaluation {
    Scores scores;
    /// The images that are lost, and those that the model knows from training.
    std::vector<Problem> leftOut;
};

/// Scores a run on a split of the labels that it froze when it started.
Evaluation evaluateRun(const Path& run, Split split, const Monitor& monitor,
                       const PredictionResources& resources = {},
                       std::optional<std::size_t> maxDetections = {});

/// What a run finds in a split of its labels, for `reviewOf`.
struct SplitPredictions {
    std::vector<std::string> classes;
    std::optional<Levels> levels;
    std::vector<Path> files;
    std::vector<Size> sizes;
    std::vector<ImageResult> images;
    std::vector<Problem> leftOut; ///< As in `Evaluation`.
};

SplitPredictions predictOnSplit(const Path& run, Split split, const Monitor& monitor,
                                const PredictionResources& resources = {});

struct PredictRequest {
    Path run;                 ///< Or the name of `readyMadeModel()`.
    std::vector<Path> inputs; ///< Images, and folders that are searched for them.
    double threshold = defaultThreshold;
    std::optional<Path> drawInto; ///< A new or empty folder for copies with the boxes drawn.
    PredictionResources resources;
};

struct ImagePrediction {
    Path file;
    Path name; ///< Below the folder that was given, or the file's own name; unique in a request.
    std::vector<Detection> detections;
    Size size;
};

/// The images among `inputs` and in those that are folders, with no detections yet.
std::vector<ImagePrediction> listImages(const std::vector<Path>& inputs);

struct Predictions {
    std::vector<std::string> classes;
    std::optional<Levels> levels;
    std::vector<ImagePrediction> images;
};

/// An unreadable image in a folder is skipped with a notice; one that was named is an error.
Predictions predictImages(const PredictRequest& request, const Monitor& monitor);

} // namespace headroom
