#pragma once

#include "engine/core/monitor.h"
#include "engine/dataset/problem.h"
#include "engine/formats/coco_results.h"
#include "engine/metrics/review.h"
#include "engine/options/resources.h"
#include "engine/tasks/task_kind.h"

// In these commands, `run` is a run's folder, which stands for its best checkpoint, or one of
// the checkpoint files in it.
namespace headroom {

struct Evaluation {
    Scores scores;
    /// The images that are lost, and those that the model knows from training.
    std::vector<Problem> leftOut;
    TaskKind task = TaskKind::Boxes;
};

/// Scores a run on a split of the labels that it froze when it started.
Evaluation evaluateRun(const Path& run, Split split, const Monitor& monitor,
                       const PredictionResources& resources = {},
                       std::optional<std::size_t> maxDetections = {});

/// What a run finds in a split of its labels.
struct SplitPredictions {
    std::vector<std::string> classes;
    PixelMapping mapping;
    std::vector<Path> files;
    std::vector<Size> sizes;
    std::vector<ImageResult> images;
    std::vector<Problem> leftOut; ///< As in `Evaluation`.
    TaskKind task = TaskKind::Boxes;
    std::vector<Skeleton> skeletons; ///< As in `ModelDescription`.

    /// See `reviewOf`.
    Review review(std::optional<double> threshold = {}) const;
};

SplitPredictions predictOnSplit(const Path& run, Split split, const Monitor& monitor,
                                const PredictionResources& resources = {});

} // namespace headroom
