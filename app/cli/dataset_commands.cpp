#include "app/cli/command.h"
#include "engine/commands/dataset/import.h"
#include "engine/commands/project/contents.h"
#include "engine/commands/project/sample_project.h"
#include "engine/text/text.h"

#include <format>
#include <ranges>

namespace headroom::cli {
namespace {

std::string imagesAndBoxes(std::size_t images, std::size_t boxes)
{
    return counted(images, "image") + " and " + counted(boxes, "box", "boxes");
}

ImportRequest requestFrom(const Arguments& arguments)
{
    const auto hint = [&arguments](const char* name) { return arguments.text(name).value_or(""); };
    return {arguments.path("path"),
            arguments.optionalPath("--images"),
            arguments.text("--format"),
            {hint("--encoding"), hint("--boxes"), hint("--frame")},
            arguments.integer("--labels", 1),
            arguments.integer("--every", 1),
            arguments.text("--split") ? arguments.split("--split") : Split::None};
}

ExitStatus importLabels(const Arguments& arguments, Console& console)
{
    constexpr std::size_t maxProblemsShown = 20;
    ImportRequest request = requestFrom(arguments);
    request.offerLabelSets = [&console](const std::vector<std::string>& sets) {
        console.addToError("label_sets", sets);
    };
    const ImportReport report =
        importDataset(request, arguments.path("--project"), console.monitor());

    for (const Problem& problem : report.problems | std::views::take(maxProblemsShown))
        console.say(std::format("warning: {}: {}", toUtf8(problem.file), problem.message));
    if (report.problems.size() > maxProblemsShown)
        console.say(std::format("... and {} more, which --json lists.",
                                report.problems.size() - maxProblemsShown));
    console.printResult(
        {{"format", report.format},
         {"images", report.images},
         {"boxes", report.boxes},
         {"problems", problemsToJson(report.problems)}},
        report.format == "images"
            ? std::format("Added {}, not labelled yet.\n", counted(report.images, "image"))
            : std::format("Added {} from {} labels.\n", imagesAndBoxes(report.images, report.boxes),
                          report.format));
    return ExitStatus::Done;
}

ExitStatus printSummary(const Path& project, Console& console, const std::string& closing = {})
{
    const Dataset dataset = openProject(project).dataset;
    const DatasetSummary summary = summarise(dataset);
    Json json{{"images", summary.images},
              {"unlabelled", summary.unlabelled},
              {"unfinished", summary.unfinished},
              {"boxes", summary.boxes},
              {"classes", Json::array()}};
    std::string text = imagesAndBoxes(summary.images, summary.boxes) + "\n\n  Images  Split\n";
    for (const auto& [split, images] : summary.splits) {
        json["splits"][nameOf(split)] = images;
        text += std::format("{:8}  {}\n", images, nameOf(split));
    }
    if (summary.unlabelled > 0)
        text += std::format("{:8}  not labelled yet\n", summary.unlabelled);
    if (summary.unfinished > 0)
        text += std::format("{:8}  of the labelled ones are unfinished\n", summary.unfinished);
    text += "\n   Boxes  Class\n";
    for (const auto& [name, boxes] : summary.classes) {
        json["classes"].push_back({{"name", name}, {"boxes", boxes}});
        text += std::format("{:8}  {}\n", boxes, name);
    }
    if (dataset.levels) {
        json["levels"] = {{"black", dataset.levels->black}, {"white", dataset.levels->white}};
        text += std::format("\nImages of more than 8 bits are shown and trained on with {}.\n",
                            dataset.levels->describe());
    }
    console.printResult(json, text + closing);
    return ExitStatus::Done;
}

ExitStatus info(const Arguments& arguments, Console& console)
{
    return printSummary(arguments.path("project"), console);
}

ExitStatus sample(const Arguments& arguments, Console& console)
{
    const Path project = arguments.path("--project");
    createSampleProject(project, console.monitor());
    return printSummary(project, console,
                        std::format("\nTo train on it: headroom train \"{}\" --config \"{}\"\n",
                                    toUtf8(project), toUtf8(project / "settings.yaml")));
}

ExitStatus exportLabels(const Arguments& arguments, Console& console)
{
    const ExportReport counts =
        exportDataset(arguments.path("project"), arguments.text("--format").value_or("coco"),
                      arguments.path("--out"), console.monitor());
    console.printResult(
        {{"images", counts.images}, {"boxes", counts.boxes}, {"remarks", counts.remarks}},
        std::format("Exported {}.\n", imagesAndBoxes(counts.images, counts.boxes)));
    return ExitStatus::Done;
}

} // namespace

std::vector<Command> datasetCommands()
{
    using enum Parameter::Count;
    const Parameter project{"project", "The project's folder."};
    return {
        {"import",
         "Add a dataset to a project, creating the project if need be.",
         {{"path", "A folder, a zip, a label file or a video."},
          {"--project", "The project's folder.", One, "DIR"},
          {"--images", "A folder, zip or video with the images, if they are not near the labels.",
           Optional, "DIR"},
          {"--format", "One of " + join(importFormatNames(), ", ") + ". Detected unless given.",
           Optional, "NAME"},
          {"--labels", "The number of the label set to import, if the dataset has several.",
           Optional, "N"},
          {"--split", "Put all images into train, val or test.", Optional, "NAME"},
          {"--encoding",
           "The text encoding of label files that are not UTF-8, such as Windows-1252 or GB2312.",
           Optional, "NAME"},
          {"--frame",
           "Whether photos with an EXIF rotation were labelled with the rotation applied (upright) "
           "or without it (stored). Used only where the labels do not reveal which.",
           Optional, "NAME"},
          {"--boxes",
           "The box format of a CSV column that holds all four coordinates: xyxy, xywh or cxcywh.",
           Optional, "NAME"},
          {"--every", "Take every Nth frame of a video. Default: two frames per second.", Optional,
           "N"}},
         importLabels},
        {"sample",
         "Create a small project of generated images to try Headroom on.",
         {{"--project", "A new or empty folder.", One, "DIR"}},
         sample},
        {"info", "Count a project's images, boxes, classes and splits.", {project}, info},
        {"export-dataset",
         "Export a project's labels, with copies of its images.",
         {project,
          {"--format", "One of " + join(exportFormatNames(), ", ") + ". Default: coco.", Optional,
           "NAME"},
          {"--out", "A new or empty folder.", One, "DIR"}},
         exportLabels},
    };
}

} // namespace headroom::cli
