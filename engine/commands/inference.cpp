#include "engine/commands/inference.h"

#include "engine/commands/detecting.h"
#include "engine/commands/weights.h"
#include "engine/formats/source.h"
#include "engine/imaging/drawing.h"
#include "engine/imaging/image_file.h"
#include "engine/project/run_folder.h"

#include <algorithm>
#include <cmath>
#include <format>

namespace headroom {
namespace {

void drawCopy(const ImagePrediction& image, const Predictions& predictions, const Path& folder)
{
    cv::Mat rgb = readImage(image.file, predictions.levels);
    drawDetections(rgb, image.detections, predictions.classes);
    Path copy = folder / image.name;
    if (!hasExtension(copy, ".jpg") && !hasExtension(copy, ".jpeg") && !hasExtension(copy, ".png"))
        copy += ".png";
    createFolder(copy.parent_path());
    writeImage(copy, rgb);
}

/// Calls `begin` with the run's dataset, then `receive` for each image of the split.
void examine(const Path& run, Split split, const Resources& resources, const Monitor& monitor,
             const auto& begin, const auto& receive)
{
    PredictJob job{.checkpoint = checkpointOf(run, monitor),
                   .threshold = scoringThreshold,
                   .resources = resources};
    const Dataset dataset = RunFolder::open(job.checkpoint.parent_path()).dataset();
    if (job.model().classes != dataset.classNames())
        throw badInput("this checkpoint has other classes than its run", job.checkpoint);
    const std::vector<const Image*> images = dataset.labelledImages(split);
    if (images.empty())
        throw badInput(std::format("this run has no labelled {} images", nameOf(split)), run,
                       "choose another split");
    for (const Image* image : images)
        job.images.push_back(image->file);

    begin(dataset);
    detectIn(job, monitor, [&](std::size_t index, const DetectionsEvent& result) {
        const Image& image = *images.at(index);
        // Leaving an image out would change the score unnoticed.
        if (!result.problem.empty())
            throw badInput(result.problem, image.file);
        if (result.size != image.size)
            throw badInput("this image has changed size since it was labelled", image.file);
        receive(image, Examined{truthsOf(image, dataset), result.detections});
    });
}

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

Scores evaluateRun(const Path& run, Split split, const Monitor& monitor, const Resources& resources)
{
    std::optional<CocoScorer> scorer;
    examine(
        run, split, resources, monitor,
        [&](const Dataset& dataset) { scorer.emplace(dataset.classNames()); },
        [&](const Image& /*source*/, const Examined& image) {
            scorer->addImage(image.truths, image.detections);
        });
    return scorer->scores();
}

Examination examineRun(const Path& run, Split split, const Monitor& monitor,
                       const Resources& resources)
{
    Examination result;
    examine(
        run, split, resources, monitor,
        [&](const Dataset& dataset) { result = {dataset.classNames(), dataset.levels}; },
        [&](const Image& source, Examined image) {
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

    PredictJob job = predictJobFor(request.run, request.threshold, monitor);
    job.resources = request.resources;
    const ModelDescription model = job.model();
    Predictions predictions{model.classes, model.levels};
    const std::vector<ImagePrediction> images = listImages(request.inputs);
    for (const ImagePrediction& image : images)
        job.images.push_back(absolutePath(image.file));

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
            drawCopy(predictions.images.back(), predictions, *request.drawInto);
    });
    return predictions;
}

} // namespace headroom
