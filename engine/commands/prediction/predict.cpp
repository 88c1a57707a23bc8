#include "engine/commands/prediction/predict.h"

#include "engine/commands/prediction/quick_model.h"
#include "engine/formats/file_kinds.h"
#include "engine/formats/source.h"
#include "engine/formats/writers/label_maps.h"
#include "engine/imaging/drawing.h"
#include "engine/imaging/image_file.h"
#include "engine/postprocessing/label_maps.h"
#include "engine/project/project.h"
#include "engine/text/text.h"

#include <algorithm>
#include <cmath>
#include <format>

namespace headroom {
namespace {

/// The name of each image's drawn copy, which is its own where that is a JPEG's or a PNG's, or else
/// that of its label map. No two are the same in any letter case.
std::vector<Path> namesOfCopies(const std::vector<ImagePrediction>& images, bool forLabelMaps)
{
    std::vector<Path> names(images.size());
    std::set<std::string> taken;
    const auto claim = [&taken](const Path& name) {
        return taken.insert(caseFolded(toUtf8(name))).second ? name : Path();
    };
    for (std::size_t index = 0; index < images.size(); ++index) {
        const Path own =
            forLabelMaps ? Path(images[index].name).replace_extension(".png") : images[index].name;
        if (hasExtension(own, ".jpg") || hasExtension(own, ".jpeg") || hasExtension(own, ".png"))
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
    cv::Mat rgb = readImage(image.file, predictions.mapping);
    drawDetections(rgb, image.detections, predictions.classes, predictions.skeletons);
    createFolder(copy.parent_path());
    writeImage(copy, rgb);
}

/// A project stands for its quick model.
ModelSource modelNamedBy(PredictionSession& session, const Path& run, const Monitor& monitor)
{
    if (!Project::existsAt(run))
        return session.findModel(run, monitor);
    const QuickModel model =
        learnQuickModel(session, QuickLabels::of(Project::open(run).dataset()), monitor);
    monitor.notice(model.describe());
    return model.source;
}

} // namespace

std::vector<ImagePrediction> listImages(const std::vector<Path>& inputs, const Monitor& monitor)
{
    std::vector<ImagePrediction> images;
    for (const Path& input : inputs) {
        const std::size_t before = images.size();
        if (fs::is_directory(input)) {
            for (const Path& file : imagesBelow(input, monitor))
                images.push_back({file, file.lexically_relative(input)});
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

Predictions predictImages(PredictionSession& session, const PredictRequest& request,
                          const Monitor& monitor)
{
    if (std::isnan(request.threshold) || request.threshold < 0 || request.threshold > 1)
        throw badInput(std::format("the threshold cannot be {}", request.threshold), {},
                       "give a number from 0 to 1");
    for (const std::optional<Path>& folder : {request.drawInto, request.labelMapsInto}) {
        if (folder)
            requireVacant(*folder);
    }
    if (request.drawInto && request.labelMapsInto &&
        absolutePath(*request.drawInto) == absolutePath(*request.labelMapsInto))
        throw badInput("the drawn copies and the label maps need a folder each", *request.drawInto);

    PredictJob job{modelNamedBy(session, request.run, monitor),
                   {},
                   ScoreCutoff::at(request.threshold),
                   request.resources};
    const ModelDescription& model = job.model.description;
    if (request.labelMapsInto && model.task != TaskKind::Semantic)
        throw badInput(
            std::format("a model of the task {} predicts no label maps", nameOf(model.task)), {},
            "train one with the task semantic (--task)");
    Predictions predictions{model.classes, model.mapping, model.task, model.skeletons};
    const std::vector<ImagePrediction> images = listImages(request.inputs, monitor);
    for (const ImagePrediction& image : images)
        job.images.push_back(absolutePath(image.file));
    const std::vector<Path> copies = namesOfCopies(images, false);
    const std::vector<Path> maps = namesOfCopies(images, true);

    session.predict(job, monitor, [&](std::size_t index, const DetectionsEvent& result) {
        const ImagePrediction& image = images.at(index);
        if (!result.problem.empty()) {
            if (images.size() == 1 || std::ranges::count(request.inputs, image.file) > 0)
                throw badInput(result.problem, image.file);
            monitor.notice(badInput(result.problem, image.file, "it was skipped").what());
            return;
        }
        if (const int pages = pagesOf(image.file); pages > 1)
            monitor.notice(
                badInput(std::format("this TIFF has {} pages, and only page 1 is used", pages),
                         image.file)
                    .what());
        predictions.images.push_back({image.file, image.name, result.detections, result.size});
        if (request.drawInto)
            drawCopy(predictions.images.back(), predictions, *request.drawInto / copies[index]);
        if (request.labelMapsInto)
            writeLabelMap(
                *request.labelMapsInto / maps[index],
                labelMapOf(result.detections, result.size, static_cast<int>(model.classes.size())),
                model.classes.size());
    });
    if (request.labelMapsInto)
        writeLabelMapClasses(*request.labelMapsInto, model.classes, /*withBackground=*/true);
    return predictions;
}

} // namespace headroom
