#include "engine/commands/prediction/predict.h"

#include "engine/commands/dataset/image_files.h"
#include "engine/commands/prediction/prediction_session.h"
#include "engine/commands/runs/lineage.h"
#include "engine/formats/source.h"
#include "engine/imaging/drawing.h"
#include "engine/imaging/image_file.h"
#include "engine/text/text.h"

#include <algorithm>
#include <cmath>
#include <format>

namespace headroom {
namespace {

/// The name of each image's drawn copy, which is its own where that is a JPEG's or a PNG's. No two
/// are the same in any letter case.
std::vector<Path> namesOfCopies(const std::vector<ImagePrediction>& images)
{
    std::vector<Path> names(images.size());
    std::set<std::string> taken;
    const auto claim = [&taken](const Path& name) {
        return taken.insert(caseFolded(toUtf8(name))).second ? name : Path();
    };
    for (std::size_t index = 0; index < images.size(); ++index) {
        if (const Path& own = images[index].name;
            hasExtension(own, ".jpg") || hasExtension(own, ".jpeg") || hasExtension(own, ".png"))
            names[index] = claim(own);
    }
    for (std::size_t index = 0; index < images.size(); ++index) {
        for (int number = 1; names[index].empty(); ++number)
            names[index] = claim(Path(images[index].name) +=
                                 number == 1 ? ".png" : std::format(".{}.png", number));
    }
    return names;
}

void drawCopy(const ImagePrediction& image, const Predictions& predictions, const Path& copy)
{
    cv::Mat rgb = readImage(image.file, predictions.levels);
    drawDetections(rgb, image.detections, predictions.classes);
    createFolder(copy.parent_path());
    writeImage(copy, rgb);
}

/// The images of a run's split that can be scored, and the job that predicts on them.
class SplitPredictor {
public:
    SplitPredictor(const Path& run, Split split, const PredictionResources& resources,
                   const Monitor& monitor)
        : m_monitor(monitor),
          m_job(predictJobFor(absolutePath(run), ScoreCutoff::forScoring(), monitor))
    {
        const RunFolder folder = RunFolder::open(m_job.checkpoint.parent_path());
        if (!runAround(m_job.checkpoint))
            throw badInput("this checkpoint's classes differ from those of its run",
                           m_job.checkpoint);
        m_dataset = labelsOf(folder);
        m_images = m_dataset.labelledImages(split);
        leaveOutLearnt(split);
        if (m_images.empty())
            throw badInput(
                std::format("this run has no labelled {} images{}", nameOf(split),
                            m_leftOut.empty() ? "" : " that its model was not trained on"),
                run, "choose another split");
        std::ranges::move(leaveOutLost(m_images, monitor), std::back_inserter(m_leftOut));
        m_job.resources = resources;
        for (const Image* image : m_images)
            m_job.images.push_back(image->file);
    }

    const std::vector<std::string>& classes() const { return m_job.classes; }
    const std::optional<Levels>& levels() const { return m_dataset.levels; }
    const std::vector<Problem>& leftOut() const { return m_leftOut; }
    std::size_t detectionLimit() const { return DetectionLimit::of(m_images, m_dataset); }

    void forEachImage(const std::function<void(const Image&, ImageResult)>& receive) const
    {
        detectIn(m_job, m_monitor, [&](std::size_t index, const DetectionsEvent& result) {
            const Image& image = *m_images.at(index);
            if (!result.problem.empty())
                throw badInput(result.problem, image.file);
            receive(image, {groundTruthOf(image, m_dataset), result.detections});
        });
    }

private:
    void leaveOutLearnt(Split split)
    {
        for (const Image* image : learntImages(m_dataset, split))
            m_leftOut.push_back(
                {image->file, "the model was trained on this image or on a copy of it"});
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

std::vector<ImagePrediction> listImages(const std::vector<Path>& inputs)
{
    std::vector<ImagePrediction> images;
    for (const Path& input : inputs) {
        const std::size_t before = images.size();
        if (fs::is_directory(input)) {
            for (const Path& file : filesBelow(input)) {
                if (hasImageExtension(file))
                    images.push_back({file, file.lexically_relative(input)});
            }
        } else {
            requireFile(input);
            images.push_back({input, input.filename()});
        }
        if (images.size() == before)
            throw badInput("there are no images in this folder", input);
    }

    std::map<Path, int> uses;
    for (const ImagePrediction& image : images)
        ++uses[image.name];
    for (ImagePrediction& image : images) {
        if (uses[image.name] > 1)
            image.name = absolutePath(image.file).relative_path();
    }
    return images;
}

Evaluation evaluateRun(const Path& run, Split split, const Monitor& monitor,
                       const PredictionResources& resources,
                       std::optional<std::size_t> maxDetections)
{
    const SplitPredictor predictor(run, split, resources, monitor);
    CocoEvaluator scorer(predictor.classes(), maxDetections.value_or(predictor.detectionLimit()));
    predictor.forEachImage([&scorer](const Image& /*source*/, const ImageResult& image) {
        scorer.addImage(image.truths, image.detections);
    });
    return {scorer.scores(), predictor.leftOut()};
}

SplitPredictions predictOnSplit(const Path& run, Split split, const Monitor& monitor,
                                const PredictionResources& resources)
{
    const SplitPredictor predictor(run, split, resources, monitor);
    SplitPredictions result{.classes = predictor.classes(),
                            .levels = predictor.levels(),
                            .leftOut = predictor.leftOut()};
    predictor.forEachImage([&result](const Image& source, ImageResult image) {
        result.files.push_back(source.file);
        result.sizes.push_back(source.size);
        result.images.push_back(std::move(image));
    });
    return result;
}

Predictions predictImages(const PredictRequest& request, const Monitor& monitor)
{
    if (std::isnan(request.threshold) || request.threshold < 0 || request.threshold > 1)
        throw badInput(std::format("the threshold cannot be {}", request.threshold), {},
                       "give a number from 0 to 1");
    if (request.drawInto)
        requireVacant(*request.drawInto);

    PredictJob job = predictJobFor(request.run, ScoreCutoff::at(request.threshold), monitor);
    job.resources = request.resources;
    const ModelDescription model = job.model();
    Predictions predictions{model.classes, model.levels};
    const std::vector<ImagePrediction> images = listImages(request.inputs);
    for (const ImagePrediction& image : images)
        job.images.push_back(absolutePath(image.file));
    const std::vector<Path> copies = namesOfCopies(images);

    detectIn(job, monitor, [&](std::size_t index, const DetectionsEvent& result) {
        const ImagePrediction& image = images.at(index);
        if (!result.problem.empty()) {
            if (images.size() == 1 || std::ranges::count(request.inputs, image.file) > 0)
                throw badInput(result.problem, image.file);
            monitor.notice(badInput(result.problem, image.file, "it was skipped").what());
            return;
        }
        predictions.images.push_back({image.file, image.name, result.detections, result.size});
        if (request.drawInto)
            drawCopy(predictions.images.back(), predictions, *request.drawInto / copies[index]);
    });
    return predictions;
}

} // namespace headroom
