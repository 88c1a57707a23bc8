#include "engine/commands/prediction/evaluate.h"

#include "engine/commands/dataset/image_files.h"
#include "engine/commands/prediction/prediction_session.h"
#include "engine/tasks/task.h"

#include <format>

namespace headroom {
namespace {

/// The images of a run's split that can be scored, and the job that predicts on them.
class SplitPredictor {
public:
    SplitPredictor(const Path& run, Split split, const PredictionResources& resources,
                   const Monitor& monitor)
        : m_monitor(monitor),
          m_job{ModelLookup().find(absolutePath(run), monitor),
                {},
                ScoreCutoff::forScoring(),
                resources}
    {
        const RunFolder folder = RunFolder::open(m_job.model.file.parent_path());
        if (!runContaining(m_job.model.file))
            throw badInput("this checkpoint's classes differ from those of its run",
                           m_job.model.file);
        m_dataset = labelsOf(folder);
        m_images = m_dataset.labelledImages(split);
        leaveOutLearnt(split);
        if (m_images.empty())
            throw badInput(
                std::format("this run has no labelled {} images{}", nameOf(split),
                            m_leftOut.empty() ? "" : " that its model was not trained on"),
                run, "choose another split");
        std::ranges::move(leaveOutLost(m_images, monitor), std::back_inserter(m_leftOut));

        for (const Image* image : m_images)
            m_job.images.push_back(image->file);
    }

    const ModelDescription& model() const { return m_job.model.description; }
    const Task& task() const { return Task::of(model().task); }
    const PixelMapping& mapping() const { return m_dataset.mapping; }
    const std::vector<Problem>& leftOut() const { return m_leftOut; }
    std::size_t detectionLimit() const
    {
        return DetectionLimit::of(m_images, m_dataset, task().protocol());
    }

    void forEachImage(const std::function<void(const Image&, ImageResult)>& receive) const
    {
        PredictionSession().predict(
            m_job, m_monitor, [&](std::size_t index, const DetectionsEvent& result) {
                const Image& image = *m_images.at(index);
                if (!result.problem.empty())
                    throw badInput(result.problem, image.file);
                receive(image, {task().truthsOf(image, m_dataset), result.detections});
            });
    }

private:
    void leaveOutLearnt(Split split)
    {
        for (const Image* image : learntImages(m_dataset, split))
            m_leftOut.push_back({Problem::Kind::Splits, image->file,
                                 "the model was trained on this image or on a copy of it"});
        if (!m_leftOut.empty())
            m_monitor.notice(describeLearnt(m_leftOut.size(), split));
    }

    const Monitor& m_monitor;
    PredictJob m_job;
    Dataset m_dataset;
    std::vector<const Image*> m_images;
    std::vector<Problem> m_leftOut;
};

} // namespace

Evaluation evaluateRun(const Path& run, Split split, const Monitor& monitor,
                       const PredictionResources& resources,
                       std::optional<std::size_t> maxDetections)
{
    const SplitPredictor predictor(run, split, resources, monitor);
    const std::unique_ptr<Evaluator> evaluator = predictor.task().makeEvaluator(
        predictor.model().classes, maxDetections.value_or(predictor.detectionLimit()));
    predictor.forEachImage([&evaluator](const Image& /*source*/, const ImageResult& image) {
        evaluator->process(image.truths, image.detections);
    });
    return {evaluator->evaluate(), predictor.leftOut(), predictor.model().task};
}

Review SplitPredictions::review(std::optional<double> threshold) const
{
    return Task::of(task).review(images, classes, threshold);
}

SplitPredictions predictOnSplit(const Path& run, Split split, const Monitor& monitor,
                                const PredictionResources& resources)
{
    const SplitPredictor predictor(run, split, resources, monitor);
    SplitPredictions result{.classes = predictor.model().classes,
                            .mapping = predictor.mapping(),
                            .leftOut = predictor.leftOut(),
                            .task = predictor.model().task,
                            .skeletons = predictor.model().skeletons};
    predictor.forEachImage([&result](const Image& source, ImageResult image) {
        result.files.push_back(source.file);
        result.sizes.push_back(source.size);
        result.images.push_back(std::move(image));
    });
    return result;
}

} // namespace headroom
