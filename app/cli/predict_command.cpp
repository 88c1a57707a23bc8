#include "app/cli/command.h"
#include "engine/commands/prediction/predict.h"
#include "engine/commands/prediction/result_files.h"
#include "engine/commands/prediction/result_log.h"
#include "engine/text/text.h"

namespace headroom::cli {
namespace {

struct OutputFlag {
    const char* name = nullptr;
    ResultFormat format = ResultFormat::ObjectTable;
    const char* help = nullptr;
};

constexpr std::array outputFlags{
    OutputFlag{"--csv", ResultFormat::ObjectTable, "A new CSV file with a row for each object."},
    OutputFlag{"--counts", ResultFormat::CountTable,
               "A new CSV file with a row for each image or frame, and a column for each class."},
    OutputFlag{"--coco", ResultFormat::Coco, "A new file for COCO results."},
    OutputFlag{"--yolo", ResultFormat::Yolo, "A new or empty folder for YOLO results."},
    OutputFlag{"--draw", ResultFormat::Drawn,
               "A new or empty folder for copies of the images and videos with the objects drawn."},
    OutputFlag{"--label-maps", ResultFormat::LabelMaps,
               "A new or empty folder for a semantic model's label maps, as PNG files."}};

std::vector<std::unique_ptr<ResultWriter>> writersFrom(const Arguments& arguments,
                                                       const ModelDescription& model)
{
    std::vector<std::unique_ptr<ResultWriter>> writers;
    for (std::set<Path> taken; const auto& [name, format, help] : outputFlags) {
        const std::optional<Path> path = arguments.optionalPath(name);
        if (!path)
            continue;
        if (!taken.insert(absolutePath(*path)).second)
            throw badInput(std::format("the outputs need a {} each",
                                       goesIntoFolder(format) ? "folder" : "file"),
                           *path);
        if (std::error_code unknown; !goesIntoFolder(format) && fs::exists(*path, unknown) &&
                                     fs::file_size(*path, unknown) != 0)
            throw badInput("this exists already", *path,
                           std::format("delete it, or give {} another name", name));
        writers.push_back(makeResultWriter({format, *path}, model));
    }
    return writers;
}

ResultSelection selectionFrom(const Arguments& arguments, const std::vector<std::string>& classes)
{
    ResultSelection selection{
        arguments.threshold().value_or(defaultThreshold), {}, arguments.has("--track")};
    const std::vector<std::string>& wanted = arguments.values.at("--class");
    for (const std::string& name : wanted) {
        if (std::ranges::count(classes, name) == 0)
            throw badInput(std::format("the model has no class named '{}'", name), {},
                           "it has " + listed(classes, 8));
    }
    for (int label = 0; !wanted.empty() && label < std::ssize(classes); ++label) {
        if (std::ranges::count(wanted, classes[static_cast<std::size_t>(label)]) == 0)
            selection.hiddenLabels.insert(label);
    }
    return selection;
}

/// Nothing for a video's frames, which are too many to read.
std::string describeImage(const FrameResult& image, const ModelDescription& model)
{
    if (image.frame)
        return {};
    std::string text = std::format("{}: {}\n", toUtf8(image.name),
                                   model.task == TaskKind::Semantic
                                       ? counted(image.detections.size(), "class", "classes")
                                       : counted(image.detections.size(), "object"));
    for (const auto& [shape, label, score] : image.detections) {
        const Box& box = shape.box;
        const std::string& category = model.classes.at(static_cast<std::size_t>(label));
        text +=
            shape.isStuff()
                ? std::format("  {:.2f}  {}: {:.0f} px, {:.1f}%\n", score, category, shape.area(),
                              100 * shape.area() / static_cast<double>(image.size.pixels()))
                : std::format("  {:.2f}  {} at {:.0f},{:.0f}, {:.0f}x{:.0f}\n", score, category,
                              box.x, box.y, box.width, box.height);
    }
    return text;
}

void printResults(const ResultLog& log, const PredictRequest& request, Console& console)
{
    const ModelDescription& model = request.model.description;
    ResultTotals totals;
    bool hasFrames = false;
    const char* separator = "\n";
    console.printPiece("[", "");
    for (std::size_t place = 0; place < log.size(); ++place) {
        const FrameResult result = log.at(place);
        totals.add(result);
        hasFrames = hasFrames || result.frame;
        console.printPiece("", describeImage(result, model));
        for (std::size_t index = 0; console.wantsJson() && index < result.detections.size();
             ++index)
            console.printPiece(
                std::exchange(separator, ",\n") + toText(objectToJson(result, index, model)), "");
    }
    console.printPiece("\n]\n", "");
    if (log.size() < 2 && !hasFrames)
        return;
    std::string text =
        std::format("In {}{}:\n", counted(log.size(), hasFrames ? "frame" : "image"),
                    request.selection.tracks ? ", with each object counted once"
                    : hasFrames ? ", with an object counted in each frame that shows it"
                                : "");
    for (const auto& [label, total] : totals.byLabel())
        text += std::format("{:8}  {}{}\n", total.objects,
                            model.classes.at(static_cast<std::size_t>(label)),
                            total.area > 0 ? std::format(", covering {:.0f} px", total.area) : "");
    console.printPiece("", totals.byLabel().empty() ? text + "  nothing\n" : text);
}

ExitStatus predict(const Arguments& arguments, Console& console)
{
    const Monitor monitor = console.monitor();
    PredictionSession session;
    const ModelSource model = modelNamedBy(session, arguments.path("run"), monitor);
    const PredictRequest request{model, arguments.paths("images"),
                                 selectionFrom(arguments, model.description.classes),
                                 resourcesFrom(arguments)};
    const auto writers = writersFrom(arguments, model.description);

    // Standard output holds either the results or an error, so they wait in a file until the end.
    ResultLog log;
    std::optional<Error> interruption;
    try {
        predictEach(session, request, monitor, [&](const FrameResult& result) {
            for (const auto& writer : writers)
                writer->write(result);
            log.append(result);
        });
    } catch (const Error& error) {
        if (log.size() == 0)
            throw;
        interruption = error;
    }
    for (const auto& writer : writers)
        writer->finish();
    if (interruption && interruption->kind() != Error::Kind::Cancelled)
        throw Error(*interruption);
    printResults(log, request, console);
    if (interruption)
        console.say(std::format("Cancelled after {}, whose results are kept.",
                                counted(log.size(), "image or frame", "images or frames")));
    return ExitStatus::Done;
}

} // namespace

Command predictCommand()
{
    using enum Parameter::Count;
    std::vector<Parameter> parameters{
        {"run", "A run's folder, meaning its best checkpoint, or a checkpoint in it; a project's "
                "folder, meaning its quick model; or detr-resnet-50, for everyday objects."},
        {"images", "Images, folders of them, or videos.", Many},
        {"--threshold", std::format("The lowest score to report. Default: {}.", defaultThreshold),
         Optional, "X"},
        {"--class", "Report only this class. It may be given several times.", Repeated, "NAME"},
        {"--track", "Follow the objects through a video, so that each is counted once.", Switch}};
    for (const auto& [name, format, help] : outputFlags)
        parameters.push_back({name, help, Optional, goesIntoFolder(format) ? "DIR" : "FILE"});
    parameters.insert(parameters.end(), {deviceParameter(), memoryParameter()});
    return {"predict", "Find objects in images or videos, and count them.", parameters, predict};
}

} // namespace headroom::cli
