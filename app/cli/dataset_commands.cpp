#include "app/cli/command.h"
#include "engine/commands/datasets.h"
#include "engine/commands/sample.h"
#include "engine/core/text.h"

#include <format>

namespace headroom::cli {
namespace {

std::string imagesAndBoxes(std::size_t images, std::size_t boxes)
{
    return counted(images, "image") + " and " + counted(boxes, "box", "boxes");
}

ExitStatus importLabels(const Arguments& arguments, Console& console)
{
    constexpr std::size_t maxProblemsShown = 20;
    const ImportReport report = importDataset(
        {arguments.path("path"), arguments.optionalPath("--images"), arguments.text("--format")},
        arguments.path("--project"), console.monitor());

    Json problems = Json::array();
    for (const Problem& problem : report.problems) {
        problems.push_back({{"file", problem.file}, {"message", problem.message}});
        if (problems.size() <= maxProblemsShown)
            console.say(std::format("warning: {}: {}", toUtf8(problem.file), problem.message));
    }
    if (problems.size() > maxProblemsShown)
        console.say(std::format("... and {} more, which --json lists.",
                                problems.size() - maxProblemsShown));
    console.printResult({{"format", report.format},
                         {"images", report.images},
                         {"boxes", report.boxes},
                         {"problems", problems}},
                        std::format("Added {} from {} labels.\n",
                                    imagesAndBoxes(report.images, report.boxes), report.format));
    return ExitStatus::Done;
}

ExitStatus printSummary(const Path& project, Console& console, const std::string& closing = {})
{
    const DatasetSummary summary = summarise(openProject(project).dataset);
    Json json{{"images", summary.images},
              {"unlabelled", summary.unlabelled},
              {"boxes", summary.boxes},
              {"classes", Json::array()}};
    std::string text = imagesAndBoxes(summary.images, summary.boxes) + "\n\n  Images  Split\n";
    for (const auto& [split, images] : summary.splits) {
        json["splits"][nameOf(split)] = images;
        text += std::format("{:8}  {}\n", images, nameOf(split));
    }
    if (summary.unlabelled > 0)
        text += std::format("{:8}  not labelled yet\n", summary.unlabelled);
    text += "\n   Boxes  Class\n";
    for (const auto& [name, boxes] : summary.classes) {
        json["classes"].push_back({{"name", name}, {"boxes", boxes}});
        text += std::format("{:8}  {}\n", boxes, name);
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
    const ExportCounts counts =
        exportDataset(arguments.path("project"), arguments.text("--format").value_or("coco"),
                      arguments.path("--out"), console.monitor());
    console.printResult({{"images", counts.images}, {"boxes", counts.boxes}},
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
         {{"path", "A folder or a label file."},
          {"--project", "The project's folder.", One, "DIR"},
          {"--images", "Where the images are, if not near the labels.", Optional, "DIR"},
          {"--format", "One of " + join(importFormatNames(), ", ") + ". Detected unless given.",
           Optional, "NAME"}},
         importLabels},
        {"sample",
         "Create a small project of generated images to try Headroom on.",
         {{"--project", "A new or empty folder.", One, "DIR"}},
         sample},
        {"info", "Count a project's images, boxes, classes and splits.", {project}, info},
        {"export-dataset",
         "Write a project's labels and copies of its images.",
         {project,
          {"--format", "The format to write: coco.", Optional, "NAME"},
          {"--out", "A new or empty folder.", One, "DIR"}},
         exportLabels},
    };
}

} // namespace headroom::cli
