#include "app/cli/command.h"
#include "engine/commands/prediction/evaluate.h"
#include "engine/commands/prediction/predict.h"
#include "engine/dataset/dataset_json.h"
#include "engine/tasks/task.h"
#include "engine/text/text.h"

#include <format>

namespace headroom::cli {
namespace {

std::string figure(double value)
{
    return value == notMeasured ? "    -" : std::format("{:.3f}", value);
}

std::optional<std::size_t> maxDetectionsFrom(const Arguments& arguments)
{
    const std::optional<int> given = arguments.integer("--max-detections", 1);
    return given ? std::optional(static_cast<std::size_t>(*given)) : std::nullopt;
}

ExitStatus printScores(const Evaluation& evaluation, Console& console)
{
    const Scores& scores = evaluation.scores;
    Metrics figures = scores.metrics;
    figures.insert(figures.end(), scores.details.begin(), scores.details.end());
    Json json;
    std::string text;
    for (const auto& [key, value] : figures) {
        json[key] = value;
        text += std::format("{:<{}}{}{}", key, std::max<std::size_t>(10, key.size() + 1),
                            figure(value), json.size() % 3 == 0 ? "\n" : "    ");
    }
    json["classes"] = Json::array();
    text += figures.size() % 3 == 0 ? "\n" : "\n\n";
    for (const Metric& metric : scores.classes.empty() ? Metrics() : scores.classes.front().metrics)
        text += std::format("{:>5}  ", metric.title());
    text += scores.areOfPixels ? "Images  Class\n" : " Boxes  Class\n";
    for (const auto& [name, objects, metrics] : scores.classes) {
        json["classes"].push_back(withMetrics(
            {{"name", name}, {scores.areOfPixels ? "images" : "boxes", objects}}, metrics));
        for (const Metric& metric : metrics)
            text += std::format("{:>{}}  ", figure(metric.value), metric.title().size());
        text += std::format("{:6}  {}\n", objects, name);
    }
    if (!scores.areOfPixels)
        json["max_detections"] = scores.maxDetections;
    json.update({{"task", nameOf(evaluation.task)},
                 {"images", scores.images},
                 {"rough", scores.areRough()},
                 {scores.metrics.front().name + "_range", scores.primaryRange()},
                 {"left_out", problemsToJson(evaluation.leftOut)}});
    if (!scores.areOfPixels &&
        scores.maxDetections != Task::of(evaluation.task).protocol().usualLimit)
        text += std::format("\nUp to {} detections per image and class are scored.\n",
                            scores.maxDetections);
    if (const std::string roughness = scores.describeRoughness(); !roughness.empty())
        text += '\n' + roughness + '\n';
    console.printResult(json, text);
    return ExitStatus::Done;
}

ExitStatus evaluate(const Arguments& arguments, Console& console)
{
    const Split split = arguments.text("--split") ? arguments.split("--split") : Split::Val;
    return printScores(evaluateRun(arguments.path("run"), split, console.monitor(),
                                   resourcesFrom(arguments), maxDetectionsFrom(arguments)),
                       console);
}

ExitStatus score(const Arguments& arguments, Console& console)
{
    const TaskKind task =
        withOverrides({}, {{"task", arguments.text("--task").value_or("boxes")}}).task;
    return printScores(
        {.scores = scoreCocoResults(arguments.path("--truth"), arguments.path("--detections"),
                                    maxDetectionsFrom(arguments), task),
         .task = task},
        console);
}

PredictRequest predictRequestFrom(const Arguments& arguments)
{
    return {arguments.path("run"),
            arguments.paths("images"),
            arguments.threshold().value_or(PredictRequest().threshold),
            arguments.optionalPath("--draw"),
            resourcesFrom(arguments),
            arguments.optionalPath("--label-maps")};
}

/// The keys that the task adds to an object.
Json partsToJson(const Shape& shape, TaskKind task, Size image)
{
    Json json = Json::object();
    if (task == TaskKind::Semantic)
        json["area"] = std::llround(shape.area());
    if (task == TaskKind::Masks || task == TaskKind::Semantic)
        json["segmentation"] = segmentationToJson(shape.mask(), image);
    if (task == TaskKind::Keypoints)
        json["keypoints"] = Json::array();
    for (const auto& [position, visibility, score] : shape.keypoints())
        json["keypoints"].insert(json["keypoints"].end(), {position.x, position.y, score});
    for (const auto& [x, y] : shape.rotated() ? shape.rectangle().corners() : Polygon()) {
        json["corners"].push_back(x);
        json["corners"].push_back(y);
    }
    return json;
}

ExitStatus predict(const Arguments& arguments, Console& console)
{
    PredictionSession session;
    const Predictions predictions =
        predictImages(session, predictRequestFrom(arguments), console.monitor());
    Json json = Json::array();
    std::string text;
    for (const ImagePrediction& image : predictions.images) {
        text += std::format("{}: {}\n", toUtf8(image.name),
                            predictions.task == TaskKind::Semantic
                                ? counted(image.detections.size(), "class", "classes")
                                : counted(image.detections.size(), "object"));
        for (const auto& [shape, label, confidence] : image.detections) {
            const Box& box = shape.box;
            const std::string& category = predictions.classes.at(static_cast<std::size_t>(label));
            json.push_back({{"file_name", image.name},
                            {"path", absolutePath(image.file)},
                            {"category", category},
                            {"bbox", box},
                            {"score", confidence}});
            json.back().update(partsToJson(shape, predictions.task, image.size));
            text += shape.isStuff()
                        ? std::format("  {:.2f}  {}: {:.0f} px, {:.1f}%\n", confidence, category,
                                      shape.area(),
                                      100 * shape.area() / static_cast<double>(image.size.pixels()))
                        : std::format("  {:.2f}  {} at {:.0f},{:.0f}, {:.0f}x{:.0f}\n", confidence,
                                      category, box.x, box.y, box.width, box.height);
        }
    }
    console.printResult(json, text);
    return ExitStatus::Done;
}

} // namespace

std::vector<Command> predictionCommands()
{
    using enum Parameter::Count;
    const Parameter run{"run",
                        "A run's folder, meaning its best checkpoint, or a checkpoint in it."};
    const Parameter maxDetections{
        "--max-detections",
        "The most detections to score per image and class. Default: 100 (20 for keypoints), or "
        "twice the number of objects in the densest image if that image has more.",
        Optional, "N"};
    return {
        {"evaluate",
         "Score a run on one split of its labels.",
         {run,
          {"--split", "train, val or test. Default: val.", Optional, "NAME"},
          maxDetections,
          deviceParameter(),
          memoryParameter()},
         evaluate},
        {"score",
         "Score any detector's COCO results against COCO labels.",
         {{"--truth", "A COCO label file.", One, "FILE"},
          {"--detections", "A COCO results file.", One, "FILE"},
          {"--task",
           "What to score: boxes, masks, keypoints, oriented or semantic. Default: boxes.",
           Optional, "NAME"},
          maxDetections},
         score},
        {"predict",
         "Detect objects in images, or segment them.",
         {{run.name, run.help + " Or detr-resnet-50, for everyday objects with no training."},
          {"images", "Images, or folders of them.", Many},
          {"--threshold",
           std::format("The lowest score to report. Default: {}.", PredictRequest().threshold),
           Optional, "X"},
          {"--draw", "A new or empty folder for copies with the boxes drawn.", Optional, "DIR"},
          {"--label-maps", "A new or empty folder for a semantic model's label maps, as PNG files.",
           Optional, "DIR"},
          deviceParameter(),
          memoryParameter()},
         predict},
        segmentCommand(),
    };
}

} // namespace headroom::cli
