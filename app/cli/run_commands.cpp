#include "app/cli/command.h"
#include "engine/commands/review/next_steps.h"
#include "engine/commands/runs/runs.h"
#include "engine/dataset/dataset_json.h"
#include "engine/dataset/label_painter.h"
#include "engine/text/phrases.h"

#include <format>

namespace headroom::cli {
namespace {

ExitStatus runs(const Arguments& arguments, Console& console)
{
    Json json = Json::array();
    std::string text = "Status       Steps  Score       Disk  Run\n";
    for (const RunRecord& run : listRuns(arguments.path("project"), console.monitor())) {
        const double ap = run.history.best() ? run.history.best()->metrics.primary() : notMeasured;
        json.push_back({{"run", run.folder},
                        {"model", run.settings.model},
                        {"model_reason", run.modelReason},
                        {"status", run.status()},
                        {"steps", run.history.lastStep()},
                        {"ap", ap},
                        {"bytes", run.bytes}});
        text += std::format("{:<11}{:7}  {:>5}  {:>9}  {}\n", run.status(), run.history.lastStep(),
                            ap < 0 ? "-" : std::format("{:.3f}", ap), formatBytes(run.bytes),
                            toUtf8(run.folder));
    }
    console.printResult(json, text);
    return ExitStatus::Done;
}

ExitStatus prune(Pruning pruning, const Arguments& arguments, Console& console)
{
    const Bytes freed = pruneRun(arguments.path("run"), pruning, console.monitor());
    console.printResult({{"freed_bytes", freed}}, std::format("Freed {}.\n", formatBytes(freed)));
    return ExitStatus::Done;
}

std::string describeMistakes(const Review& review)
{
    std::map<std::string, int> counts;
    for (const Mistake& mistake : review.mistakes)
        ++counts[nameOf(mistake.kind)];
    std::string text =
        std::format("The best threshold is {:.2f}: precision {:.2f}, recall {:.2f}.\nMistakes at "
                    "threshold {:.2f} (--json lists each one):\n",
                    review.suggested.threshold, review.suggested.precision, review.suggested.recall,
                    review.threshold);
    for (const auto& [kind, count] : counts)
        text += std::format("{:8}  {}\n", count, kind);
    return text;
}

std::string describeWorstImages(const Review& review, const SplitPredictions& predictions)
{
    constexpr std::size_t mostListed = 10;
    const auto name = [&predictions](int label) -> std::string {
        return label == Mistake::none ? backgroundName
                                      : predictions.classes.at(static_cast<std::size_t>(label));
    };
    std::string text = review.scores.metrics.describe() +
                       ".\nThe images with the most wrong pixels (--json lists all):\n";
    for (const Mistake& mistake :
         std::span(review.mistakes).first(std::min(review.mistakes.size(), mostListed)))
        text += std::format("{:6.1f}%  {}, most of all {} taken for {}\n", 100 * mistake.score,
                            toUtf8(predictions.files[mistake.image].filename()),
                            name(mistake.labelled), name(mistake.predicted));
    return text;
}

ExitStatus review(const Arguments& arguments, Console& console)
{
    const ScoringRequest request = scoringRequestFrom(arguments);
    RunExaminer run(request.run, RunExaminer::Predictions::Fresh, request.resources,
                    console.monitor());
    const SplitPredictions examination = predictOnSplit(run, request, console.monitor());
    const Review result = examination.review(arguments.threshold());
    const std::vector<std::string> nextSteps =
        nextStepsFor(examination, result, TrainingEvidence::of(run));
    Json json{{"suggested_threshold", result.suggested.threshold},
              {"threshold", result.threshold},
              {"rough", result.scores.areRough()},
              {"left_out", problemsToJson(examination.leftOut)},
              {"confusion", result.confusion},
              {"classes", Json::array()},
              {"outdated_images", examination.outdatedImages},
              {"next_steps", nextSteps},
              {"findings", findingsToJson(result.mistakes, examination)}};
    for (std::size_t label = 0; const ClassScores& scores : result.scores.classes) {
        Json curve = Json::array();
        for (const auto& [threshold, precision, recall] : result.curves[label++])
            curve.push_back(
                {{"threshold", threshold}, {"precision", precision}, {"recall", recall}});
        json["classes"].push_back(
            withMetrics({{"name", scores.name}, {"curve", curve}}, scores.metrics));
    }
    std::string text = result.scores.areOfPixels ? describeWorstImages(result, examination)
                                                 : describeMistakes(result);
    if (const std::string roughness = result.scores.describeRoughness(); !roughness.empty())
        text += roughness + '\n';
    text += "\nWhat would help most:\n  " + join(nextSteps, "\n  ") + '\n';
    console.printResult(json, text);
    return ExitStatus::Done;
}

} // namespace

std::vector<Command> runCommands()
{
    using enum Parameter::Count;
    const Parameter run{"run", "The run's folder."};
    return {{"runs",
             "List a project's runs, with their scores and disk use.",
             {{"project", "The project's folder."}},
             runs},
            {"prune",
             "Delete a run's last checkpoint to free disk space. The run still predicts with its "
             "best checkpoint, but cannot be resumed.",
             {run},
             std::bind_front(prune, Pruning::KeepBest)},
            {"delete-run",
             "Delete a run, with its weights.",
             {run},
             std::bind_front(prune, Pruning::Everything)},
            {"review",
             "List a run's mistakes, and find its best score threshold.",
             {run,
              splitParameter(),
              labelsParameter(),
              {"--threshold",
               "The score threshold at which to count mistakes. Default: the run's best threshold.",
               Optional, "X"},
              deviceParameter(),
              memoryParameter()},
             review}};
}

} // namespace headroom::cli
