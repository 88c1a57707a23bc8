#include "engine/commands/review/evaluate.h"

#include "engine/commands/dataset/image_files.h"
#include "engine/commands/prediction/prediction_session.h"
#include "engine/dataset/dataset_json.h"
#include "engine/project/project.h"
#include "engine/system/derived_files.h"
#include "engine/tasks/task.h"
#include "engine/text/phrases.h"

#include <format>
#include <unordered_set>

namespace headroom {
namespace {

const DerivedFiles keptPredictions{"predictions", ".json", 256 * mebibyte};

/// Turns a model's detections into those of a dataset's classes.
class ClassTranslator {
public:
    ClassTranslator(const std::vector<std::string>& names, const std::vector<Skeleton>& skeletons,
                    const Dataset& labels)
    {
        std::map<std::string, int> places;
        for (int label = 0; const ObjectClass& one : labels.classes)
            places[one.name] = label++;
        for (const std::string& name : names) {
            const int label = places.contains(name) ? places[name] : Mistake::none;
            const bool hasKeypoints = label != Mistake::none && m_labels.size() < skeletons.size();
            m_keypointPlaces.push_back(
                hasKeypoints ? Skeleton(labels.classes[static_cast<std::size_t>(label)].skeleton)
                                   .absorb(skeletons[m_labels.size()])
                             : std::vector<int>());
            m_labels.push_back(label);
        }
    }

    bool knows(int label) const { return std::ranges::count(m_labels, label) > 0; }

    std::vector<Detection> operator()(std::vector<Detection> detections) const
    {
        for (Detection& detection : detections) {
            const auto own = static_cast<std::size_t>(detection.label);
            detection = {withKeypointsAt(detection.shape, m_keypointPlaces.at(own)),
                         m_labels.at(own), detection.score};
        }
        std::erase_if(detections, [](const Detection& one) { return one.label == Mistake::none; });
        return detections;
    }

private:
    std::vector<int> m_labels;
    std::vector<std::vector<int>> m_keypointPlaces;
};

/// With a notice if there are any.
std::size_t countOutdated(const RunExaminer& examiner, Split split, const Monitor& monitor)
{
    const std::optional<Path> project = projectOf(examiner.folder());
    if (!project)
        return 0;
    const LabelChanges changes =
        labelChangesBetween(examiner.frozenLabels(), Project::open(*project).dataset(), split);
    const std::size_t count = changes.added + changes.removed + changes.relabelled;
    if (count > 0)
        monitor.notice(std::format(
            "These scores are for the labels that the run started with, which are out of date: {} "
            "of the {} split "
            "changed since. The project's labels can be used instead (--labels current).",
            counted(count, "image"), nameOf(split)));
    return count;
}

} // namespace

RunExaminer::RunExaminer(const Path& run, Predictions predictions,
                         const PredictionResources& resources, const Monitor& monitor)
    : m_model(ModelLookup().find(absolutePath(run), monitor)),
      m_folder(RunFolder::open(m_model.file.parent_path())),
      m_frozen(labelsOf(m_folder)),
      m_predictions(predictions),
      m_resources(resources),
      m_checkpointKey(std::format("{} {}", toUtf8(m_model.file), stampOf(m_model.file).second))
{
    if (!runContaining(m_model.file))
        throw badInput("this checkpoint's classes differ from those of its run", m_model.file);
}

Dataset RunExaminer::withLearntMarked(Dataset current) const
{
    markLearnt(current, m_model.file);
    // The checkpoint knows an image only by its bytes, which saving it again would change.
    std::unordered_set<Path> trained;
    for (const Image* image : m_frozen.labelledImages(Split::Train))
        trained.insert(image->file);
    std::set<ImageId> groups;
    for (const Image& image : current.images) {
        if (image.group != 0 && image.split != Split::Train && trained.contains(image.file))
            groups.insert(image.group);
    }
    for (Image& image : current.images)
        image.learnt =
            image.learnt || (image.split != Split::Train &&
                             (trained.contains(image.file) || groups.contains(image.group)));
    return current;
}

Path RunExaminer::cacheFileOf(const Image& image) const
{
    const auto [bytes, time] = stampOf(image.file);
    return keptPredictions.pathFor(
        std::format("{} {} {} {}", m_checkpointKey, toUtf8(image.file), bytes, time));
}

std::vector<Problem> RunExaminer::detect(std::vector<const Image*> images, const Monitor& monitor,
                                         const Receiver& receive)
{
    const bool keeps = m_predictions == Predictions::Kept;
    std::vector<const Image*> unseen = images;
    std::erase_if(unseen, [&](const Image* image) {
        const Path file = keeps ? cacheFileOf(*image) : Path();
        if (keeps && !m_found.contains(file) && DerivedFiles::reuse(file))
            m_found[file] = readingJson(file, [&file] {
                return parseJson(readFile(file), file).get<std::vector<Detection>>();
            });
        return m_found.contains(file);
    });
    std::vector<Problem> lost;
    if (!unseen.empty()) {
        lost = leaveOutLost(images, monitor);
        const std::set<const Image*> present(images.begin(), images.end());
        std::erase_if(unseen, [&present](const Image* image) { return !present.contains(image); });
    }

    PredictJob job{m_model, {}, ScoreCutoff::forScoring(), m_resources};
    for (const Image* image : unseen)
        job.images.push_back(image->file);
    const auto onResult = [&](std::size_t index, const DetectionsEvent& result) {
        const Image& image = *unseen.at(index);
        if (!result.problem.empty())
            throw badInput(result.problem, image.file);
        ++m_predictedImages;
        if (keeps)
            writeFile(cacheFileOf(image), toText(m_found[cacheFileOf(image)] = result.detections));
        else
            receive(image, result.detections);
    };
    if (!unseen.empty()) {
        if (keeps)
            keptPredictions.makeRoom();
        PredictionSession().predict(job, monitor, onResult);
    }
    for (const Image* image : keeps ? images : std::vector<const Image*>())
        receive(*image, m_found.at(cacheFileOf(*image)));
    return lost;
}

SplitPredictions RunExaminer::stream(const Dataset& labels, Split split, const Monitor& monitor,
                                     TaskKind task, const std::function<void(ImageResult)>& receive)
{
    const bool areFrozen = &labels == &m_frozen;
    SplitPredictions result{.classes = areFrozen ? model().classes : labels.classNames(),
                            .mapping = labels.mapping,
                            .task = task,
                            .skeletons = labels.skeletons()};
    for (const Image* image : learntImages(labels, split))
        result.leftOut.push_back({Problem::Kind::Splits, image->file,
                                  "the model was trained on this image or on a copy of it"});
    if (!result.leftOut.empty())
        monitor.notice(describeLearnt(result.leftOut.size(), split));
    const std::vector<const Image*> images = labels.labelledImages(split);
    if (images.empty())
        throw badInput(
            std::format("{} has no labelled {} images{}", areFrozen ? "this run" : "the project",
                        nameOf(split),
                        result.leftOut.empty() ? "" : " that the model was not trained on"),
            m_folder.path(), "choose another split");

    const ClassTranslator translate(
        areFrozen ? labels.classNames()
                  : currentClassNames(m_model.file, MergedClassNaming::TakesTheOthers),
        model().skeletons, labels);
    std::set<int> labelled;
    const auto onImage = [&](const Image& image, std::vector<Detection> detections) {
        result.files.push_back(image.file);
        result.sizes.push_back(image.size);
        for (const Annotation& object : image.annotations)
            labelled.insert(labels.labelOf(object.classId));
        receive({Task::of(task).truthsOf(image, labels), translate(std::move(detections))});
    };
    std::ranges::move(detect(images, monitor, onImage), std::back_inserter(result.leftOut));
    for (const int label : labelled) {
        if (!translate.knows(label))
            result.unknownClasses.push_back(result.classes[static_cast<std::size_t>(label)]);
    }
    return result;
}

SplitPredictions RunExaminer::predictOn(const Dataset& labels, Split split, const Monitor& monitor,
                                        std::optional<TaskKind> task)
{
    std::vector<ImageResult> images;
    SplitPredictions result =
        stream(labels, split, monitor, task.value_or(model().task),
               [&images](ImageResult image) { images.push_back(std::move(image)); });
    result.images = std::move(images);
    return result;
}

Dataset currentLabelsOf(const RunFolder& run)
{
    const std::optional<Path> project = projectOf(run);
    if (!project)
        throw badInput("this run's project cannot be found, so it has no current labels",
                       run.path(), "put the run back into its project's runs folder");
    return Project::open(*project).dataset();
}

Evaluation evaluateRun(const ScoringRequest& request, const Monitor& monitor,
                       std::optional<std::size_t> maxDetections)
{
    RunExaminer examiner(request.run, RunExaminer::Predictions::Fresh, request.resources, monitor);
    const Dataset current = request.usesCurrentLabels
                                ? examiner.withLearntMarked(currentLabelsOf(examiner.folder()))
                                : Dataset();
    const Dataset& labels = request.usesCurrentLabels ? current : examiner.frozenLabels();
    const TaskKind task = examiner.model().task;
    const std::unique_ptr<Evaluator> evaluator = Task::of(task).makeEvaluator(
        request.usesCurrentLabels ? labels.classNames() : examiner.model().classes,
        maxDetections.value_or(DetectionLimit::of(labels.labelledImages(request.split), labels,
                                                  Task::of(task).protocol())));
    const SplitPredictions rest = examiner.stream(
        labels, request.split, monitor, task, [&evaluator](const ImageResult& image) {
            evaluator->process(image.truths, image.detections);
        });
    return {evaluator->evaluate(), rest.leftOut, task,
            request.usesCurrentLabels ? 0 : countOutdated(examiner, request.split, monitor)};
}

Review SplitPredictions::review(std::optional<double> threshold) const
{
    return Task::of(task).review(images, classes, threshold);
}

SplitPredictions predictOnSplit(RunExaminer& examiner, const ScoringRequest& request,
                                const Monitor& monitor)
{
    if (request.usesCurrentLabels)
        return examiner.predictOn(examiner.withLearntMarked(currentLabelsOf(examiner.folder())),
                                  request.split, monitor);
    SplitPredictions result = examiner.predictOn(examiner.frozenLabels(), request.split, monitor);
    result.outdatedImages = countOutdated(examiner, request.split, monitor);
    return result;
}

} // namespace headroom
