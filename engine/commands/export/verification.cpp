#include "engine/commands/export/verification.h"

#include "engine/commands/dataset/image_files.h"
#include "engine/commands/prediction/predict.h"
#include "engine/commands/prediction/prediction_session.h"
#include "engine/commands/runs/lineage.h"
#include "engine/imaging/image_file.h"
#include "engine/metrics/coco_evaluator.h"
#include "engine/tasks/task.h"

#include <algorithm>
#include <format>

namespace headroom {
namespace {

constexpr std::size_t mostImages = 500;
constexpr std::size_t imagesToTime = 20;
constexpr double apTolerance = 0.005;
/// Half precision is judged by AP. This only decides which boxes count as the same in its report.
constexpr Tolerance halfTolerance{4, 0.05, 0.75};

using Results = std::vector<DetectionsEvent>;

template <typename Item>
std::vector<Item> thinned(const std::vector<Item>& all)
{
    std::vector<Item> some;
    const std::size_t count = std::min(all.size(), mostImages);
    some.reserve(count);
    for (std::size_t index = 0; index < count; ++index)
        some.push_back(all[index * all.size() / count]);
    return some;
}

/// The file that `job` has written, made to give all that `cutoff` asks for.
ModelSource sourceOfResult(const ExportJob& job, ScoreCutoff cutoff)
{
    ModelSource source = job.source;
    source.file = job.file;
    source.format = ModelSource::Format::Checkpoint;
    if (job.onnx)
        source.format = source.canvas ? ModelSource::Format::RawOnnx : ModelSource::Format::Onnx;
    if (source.description.task != TaskKind::Semantic)
        source.onnxCutoff = source.description.view.isTiled() ? cutoff.forTiles() : cutoff;
    else if (job.onnx)
        source.description.view.tile.reset(); // The file cuts its own tiles.
    return source;
}

Results resultsOf(const PredictJob& job, const std::string& activity, Monitor monitor)
{
    monitor.progress = [&activity, report = monitor.progress](const Progress& now) {
        report({activity, now.done, now.total});
    };
    Results results;
    PredictionSession().predict(
        job, monitor, [&](std::size_t index, const DetectionsEvent& result) {
            if (!result.problem.empty())
                throw badInput(result.problem, job.images.at(index),
                               "the export must be verified on readable images (--images)");
            results.push_back(result);
        });
    return results;
}

Scores scoresOf(const Results& results, const VerificationSet& samples,
                const ModelDescription& model)
{
    const Task& task = Task::of(model.task);
    DetectionLimit limit(task.protocol());
    for (const std::vector<GroundTruth>& truths : samples.truths)
        limit.addImage(truths);
    const std::unique_ptr<Evaluator> evaluator = task.makeEvaluator(model.classes, limit.value());
    for (std::size_t index = 0; index < samples.truths.size(); ++index)
        evaluator->process(samples.truths[index], results[index].detections);
    return evaluator->evaluate();
}

double medianSeconds(Results results)
{
    std::ranges::sort(results, {}, &DetectionsEvent::seconds);
    return results[(results.size() - 1) / 2].seconds;
}

Error refusal(const std::string& why, std::string advice = {})
{
    return failure("the export was discarded, as " + why, {}, std::move(advice));
}

/// At its own threshold, the file must give what it gave above that one before.
void requireThreshold(const Results& atThreshold, const Results& all, double threshold)
{
    for (std::size_t index = 0; index < atThreshold.size(); ++index) {
        const auto reaching = [&](double least) {
            return std::ranges::count_if(all[index].detections, [least](const Detection& one) {
                return one.score >= least;
            });
        };
        const std::ptrdiff_t count = std::ssize(atThreshold[index].detections);
        if (count < reaching(threshold + 1e-6) ||
            (threshold >= tailScore && count > reaching(threshold - 1e-6)))
            throw refusal("the exported file does not apply its score threshold correctly");
    }
}

void requireSameResult(const Verification& found, bool fp16)
{
    const Agreement& agreement = found.agreement;
    if (agreement.compared == 0 && agreement.pixels == 0)
        throw refusal(
            "the model detects nothing in the verification images, so there is nothing to compare",
            "train it for longer, so that it finds objects in the verification images (--images "
            "chooses other images)");
    if (!fp16 && !agreement.holds())
        throw refusal(agreement.pixels > 0
                          ? std::format("{} of {} pixels differ from those that Headroom predicts",
                                        agreement.pixels - agreement.samePixels, agreement.pixels)
                          : std::format("{} of {} objects differ from those that Headroom predicts",
                                        agreement.differing, agreement.compared));
    if (fp16 &&
        !(std::abs(found.exported.scores.primary() - found.own.scores.primary()) <= apTolerance))
        throw refusal(
            std::format(
                "the exported file's {0} is {1:.4f}, but the model's {0} in Headroom is {2:.4f}",
                found.own.scores.metrics.front().title(), found.exported.scores.primary(),
                found.own.scores.primary()),
            "export it without half precision");
}

} // namespace

VerificationSet VerificationSet::of(const std::optional<RunFolder>& run, TaskKind task,
                                    const Monitor& monitor)
{
    if (!run)
        throw badInput("these weights belong to no run, so there are no images to verify them on",
                       {}, "name a folder of images to verify them on (--images)");
    const Dataset dataset = labelsOf(*run);
    std::vector<const Image*> images = thinned(dataset.validationImages());
    leaveOutLost(images, monitor);
    VerificationSet samples;
    for (const Image* image : images) {
        samples.files.push_back(image->file);
        samples.sizes.push_back(image->size);
        samples.truths.push_back(Task::of(task).truthsOf(*image, dataset));
    }
    return samples;
}

VerificationSet VerificationSet::of(const Path& images, const ModelDescription& model)
{
    VerificationSet samples;
    for (const FrameResult& image : thinned(listImages({images}, {}))) {
        samples.files.push_back(absolutePath(image.file));
        samples.sizes.push_back(sizeOf(readImage(image.file, model.mapping)));
    }
    return samples;
}

bool VerificationSet::hasObjects() const
{
    return !std::ranges::all_of(truths, [](const std::vector<GroundTruth>& some) {
        return std::ranges::none_of(some, &GroundTruth::counts);
    });
}

Verification verify(const ExportJob& job, const VerificationSet& samples,
                    const PredictionResources& resources, const Monitor& monitor)
{
    PredictJob own{job.source, samples.files, ScoreCutoff::forScoring(), resources};
    const PredictionResources cpu{DeviceId::cpu()};
    PredictJob exported{sourceOfResult(job, own.cutoff), own.images, own.cutoff,
                        job.onnx ? cpu : resources};

    const Results ours = resultsOf(own, "Predicting", monitor);
    const Results theirs = resultsOf(exported, "Verifying", monitor);
    const ModelDescription& model = job.source.description;
    Verification found{.images = ours.size(),
                       .own = {scoresOf(ours, samples, model)},
                       .exported = {scoresOf(theirs, samples, model)}};
    const bool ofPixels = model.task == TaskKind::Semantic;
    for (std::size_t index = 0; index < ours.size(); ++index) {
        if (ofPixels)
            found.agreement.addLabelMaps(ours[index].detections, theirs[index].detections,
                                         ours[index].size);
        else
            found.agreement.addImage(ours[index].detections, theirs[index].detections,
                                     job.threshold, job.fp16 ? halfTolerance : Tolerance());
    }
    requireSameResult(found, job.fp16);

    // Both once more as they will be used, which takes less time than the long tail that AP needs.
    for (PredictJob* either : {&own, &exported}) {
        either->images.resize(std::min(samples.files.size(), imagesToTime));
        either->cutoff = ScoreCutoff::at(job.threshold);
        either->resources = cpu;
        either->timed = true;
    }
    exported.model.onnxCutoff.reset();
    const Results asWritten = resultsOf(exported, "Timing the exported file", monitor);
    if (!ofPixels)
        requireThreshold(asWritten, theirs, job.threshold);
    found.exported.seconds = medianSeconds(asWritten);
    found.own.seconds = medianSeconds(resultsOf(own, "Timing the model in Headroom", monitor));
    return found;
}

} // namespace headroom
