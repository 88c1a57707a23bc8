#include "app/cli/command.h"
#include "engine/commands/project/contents.h"
#include "engine/commands/project/sample_project.h"
#include "engine/text/text.h"

#include <format>

namespace headroom::cli {
namespace {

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
    if (dataset.mapping.levels) {
        json["levels"] = {{"black", dataset.mapping.levels->black},
                          {"white", dataset.mapping.levels->white}};
        text += std::format("\nImages of more than 8 bits are shown and trained on with {}.\n",
                            dataset.mapping.levels->describe());
    }
    if (const std::optional<Bands>& bands = dataset.mapping.bands) {
        json["bands"] = *bands;
        text += std::format("\nTIFF images are shown and trained on with {}.\n", describe(*bands));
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
    const ExportReport counts = exportDataset(
        arguments.path("project"),
        {arguments.text("--format").value_or("coco"), arguments.text("--task").value_or("")},
        arguments.path("--out"), console.monitor());
    Json losses = Json::array();
    for (const ExportLoss& loss : counts.losses) {
        Json& objects = losses.emplace_back(Json{{"what", loss.what}})["objects"];
        for (const auto& [image, number, className] : loss.objects)
            objects.push_back({{"image", image}, {"number", number}, {"class", className}});
    }
    console.printResult({{"images", counts.images},
                         {"boxes", counts.boxes},
                         {"remarks", counts.remarks},
                         {"losses", losses}},
                        std::format("Exported {}.\n", imagesAndBoxes(counts.images, counts.boxes)));
    return ExitStatus::Done;
}

} // namespace

std::vector<Command> datasetCommands()
{
    using enum Parameter::Count;
    const Parameter project{"project", "The project's folder."};
    return {
        importCommand(),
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
          {"--task",
           "What the rows of a YOLO export hold: " + join(exportTasks, ", ") +
               ". Default: what most objects have.",
           Optional, "NAME"},
          {"--out", "A new or empty folder.", One, "DIR"}},
         exportLabels},
    };
}

} // namespace headroom::cli
