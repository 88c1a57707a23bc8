#include "app/cli/command.h"
#include "engine/commands/review/compare.h"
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
                 {"outdated_images", evaluation.outdatedImages},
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
    return printScores(
        evaluateRun(scoringRequestFrom(arguments), console.monitor(), maxDetectionsFrom(arguments)),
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

ExitStatus compare(const Arguments& arguments, Console& console)
{
    const Monitor monitor = console.monitor();
    const ScoringRequest request = scoringRequestFrom(arguments);
    RunExaminer first(request.run, RunExaminer::Predictions::Fresh, request.resources, monitor);
    RunExaminer second(arguments.path("other"), RunExaminer::Predictions::Fresh, request.resources,
                       monitor);
    if (projectOf(first.folder()) != projectOf(second.folder()))
        throw badInput("these runs belong to different projects, so they share no labels");
    const RunComparison result =
        compareRuns(first, second, currentLabelsOf(first.folder()), request.split, monitor);

    Json json{{"images", result.sides[0].review.scores.images},
              {"gap", result.gap.value},
              {"gap_range", {result.gap.low, result.gap.high}},
              {"more_than_noise", result.gap.isMoreThanNoise()},
              {"message", result.verdict()},
              {"differences", Json::array()}};
    std::string text = result.verdict() + '\n';
    for (const RunComparison::Side& side : result.sides) {
        json["runs"].push_back(withMetrics(
            {{"name", side.name}, {"findings", findingsToJson(side.ownMistakes, side.predictions)}},
            side.review.scores.metrics));
        text += std::format("{} makes {} that the other does not.\n", side.name,
                            counted(side.ownMistakes.size(), "mistake"));
    }
    for (const std::vector<RunDifference>& differences : {result.inData, result.inSettings}) {
        for (const auto& [subject, values] : differences) {
            json["differences"].push_back({{"subject", subject}, {"values", values}});
            text += std::format("  {}: {} against {}\n", subject, values[0], values[1]);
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
         {run, splitParameter(), labelsParameter(), maxDetections, deviceParameter(),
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
        {"compare",
         "Score two runs on the same images of their project, and say what differs.",
         {run,
          {"other", "The run to compare it with."},
          splitParameter(),
          deviceParameter(),
          memoryParameter()},
         compare},
        predictCommand(),
        segmentCommand(),
    };
}

} // namespace headroom::cli
