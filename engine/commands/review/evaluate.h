#pragma once

#include "engine/commands/runs/lineage.h"
#include "engine/core/monitor.h"
#include "engine/dataset/problem.h"
#include "engine/formats/coco_results.h"
#include "engine/jobs/model_source.h"
#include "engine/metrics/review.h"
#include "engine/options/resources.h"
#include "engine/tasks/task_kind.h"

// In these commands, `run` is a run's folder, which stands for its best checkpoint, or one of
// the checkpoint files in it.
namespace headroom {

struct ScoringRequest {
    Path run;
    Split split = Split::Val;
    /// Against its project's labels and splits as they are now, rather than those that it froze.
    bool usesCurrentLabels = false;
    PredictionResources resources;
};

struct Evaluation {
    Scores scores;
    /// The images that are lost, and those that the model knows from training.
    std::vector<Problem> leftOut;
    TaskKind task = TaskKind::Boxes;
    /// The images of the split whose frozen labels, if those were used, are no longer the
    /// project's.
    std::size_t outdatedImages = 0;
};

Evaluation evaluateRun(const ScoringRequest& request, const Monitor& monitor,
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
    std::vector<Skeleton> skeletons;         ///< By label.
    std::size_t outdatedImages = 0;          ///< As in `Evaluation`.
    std::vector<std::string> unknownClasses; ///< That are labelled here, and that the model lacks.

    /// See `reviewOf`.
    Review review(std::optional<double> threshold = {}) const;
};

/// One run, to be scored against any labels. One thread may use it at a time.
class RunExaminer {
public:
    /// With `Kept`, an image is predicted on once for each checkpoint, and the user's cache keeps
    /// the result.
    enum class Predictions { Kept, Fresh };

    RunExaminer(const Path& run, Predictions predictions, const PredictionResources& resources,
                const Monitor& monitor);

    const RunFolder& folder() const { return m_folder; }
    const ModelDescription& model() const { return m_model.description; }
    const Dataset& frozenLabels() const { return m_frozen; }
    /// A project's labels, in which the images that the model has learnt are marked.
    Dataset withLearntMarked(Dataset current) const;
    /// How many images it has had to run the model on.
    std::size_t predictedImages() const { return m_predictedImages; }

    /// In the classes of `labels`, which are the frozen ones or come from `withLearntMarked`. The
    /// shapes are scored as `task` does, or else as the model's own.
    SplitPredictions predictOn(const Dataset& labels, Split split, const Monitor& monitor,
                               std::optional<TaskKind> task = {});
    /// The same for an image at a time, which leaves `images` empty.
    SplitPredictions stream(const Dataset& labels, Split split, const Monitor& monitor,
                            TaskKind task, const std::function<void(ImageResult)>& receive);

private:
    using Receiver = std::function<void(const Image&, std::vector<Detection>)>;

    /// Returns the images that are lost.
    std::vector<Problem> detect(std::vector<const Image*> images, const Monitor& monitor,
                                const Receiver& receive);
    Path cacheFileOf(const Image& image) const;

    ModelSource m_model;
    RunFolder m_folder;
    Dataset m_frozen;
    Predictions m_predictions;
    PredictionResources m_resources;
    std::string m_checkpointKey;
    std::map<Path, std::vector<Detection>> m_found; ///< By their files in the cache.
    std::size_t m_predictedImages = 0;
};

SplitPredictions predictOnSplit(RunExaminer& examiner, const ScoringRequest& request,
                                const Monitor& monitor);

/// Throws if the run's project cannot be found.
Dataset currentLabelsOf(const RunFolder& run);

} // namespace headroom
