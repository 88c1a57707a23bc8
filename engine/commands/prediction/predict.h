#pragma once

#include "engine/commands/prediction/prediction_session.h"

#include <optional>

namespace headroom {

struct PredictRequest {
    Path run;                 ///< As `ModelLookup` takes it.
    std::vector<Path> inputs; ///< Images, and folders that are searched for them.
    double threshold = defaultThreshold;
    std::optional<Path> drawInto; ///< A new or empty folder for copies with the boxes drawn.
    PredictionResources resources;
    std::optional<Path> labelMapsInto; ///< Likewise for a semantic model's label maps.
};

struct ImagePrediction {
    Path file;
    Path name; ///< Below the folder that was given, or the file's own name; unique in a request.
    std::vector<Detection> detections;
    Size size;
};

/// The images among `inputs` and in those that are folders, with no detections yet.
std::vector<ImagePrediction> listImages(const std::vector<Path>& inputs, const Monitor& monitor);

struct Predictions {
    std::vector<std::string> classes;
    PixelMapping mapping;
    TaskKind task = TaskKind::Boxes;
    std::vector<Skeleton> skeletons; ///< As in `ModelDescription`.
    std::vector<ImagePrediction> images;
};

/// An unreadable image in a folder is skipped with a notice; one that was named is an error.
Predictions predictImages(PredictionSession& session, const PredictRequest& request,
                          const Monitor& monitor);

} // namespace headroom
