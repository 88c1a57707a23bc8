#include "app/cli/command.h"
#include "engine/commands/runs/runs.h"
#include "engine/commands/training/training.h"
#include "engine/core/overloaded.h"
#include "engine/project/run_folder.h"
#include "engine/text/phrases.h"

#include <format>

namespace headroom::cli {
namespace {

/// Shows a live run as a progress bar, with a line for each validation.
EventSink displayOn(Console& console)
{
    return [&console, total = std::int64_t{1}](const Event& event) mutable {
        const auto onStart = [&](const StartEvent& start) {
            total = start.totalSteps;
            console.say(std::format(
                "{} step {} of {} on {} in {}, with {}, micro-batch {}{}: {} of a budget of {}.",
                start.step == 0 ? "Starting at" : "Resuming after",
                std::max<std::int64_t>(start.step, 1), total, start.device.name(),
                nameOf(start.precision), counted(static_cast<std::size_t>(start.threads), "thread"),
                start.microBatch, start.recompute ? ", recomputing" : "",
                formatBytes(start.predictedPeak), formatBytes(start.budget)));
        };
        const auto onStep = [&](const StepEvent& step) {
            console.showStatus(static_cast<double>(step.step) / static_cast<double>(total),
                               std::format("{}/{}  loss {:.3f}  {}  {} left", step.step, total,
                                           step.loss, formatBytes(step.memory),
                                           formatDuration(step.secondsLeft)));
        };
        const auto onSkip = [&](const SkipEvent& skip) {
            console.say(std::format("warning: skipped step {}, as {}.", skip.step, skip.cause));
        };
        const auto onValidation = [&](const ValidationEvent& result) {
            console.say(std::format("epoch {:5.1f}  {}{}", result.epoch, result.metrics.describe(),
                                    result.rough  ? "  rough"
                                    : result.best ? "  best"
                                                  : ""));
        };
        std::visit(Overloaded{onStart, onStep, onSkip, onValidation, [](const auto&) {}}, event);
    };
}

/// A run that does not fit has a result like one that ran out of memory later.
EndEvent endOf(const std::function<EndEvent()>& training)
{
    try {
        return training();
    } catch (const Error& error) {
        if (error.kind() != Error::Kind::OutOfMemory)
            throw;
        return {.message = error.what(), .outOfMemory = true};
    }
}

ExitStatus report(const EndEvent& end, const Path& run, Console& console)
{
    const bool failed = end.status == RunStatus::Failed;
    if (!end.message.empty())
        console.say((failed ? "error: " : "") + end.message);
    std::string text =
        std::format("The run {} at step {}: {:.1f} images/s, peak memory {}.\n", nameOf(end.status),
                    end.steps, end.imagesPerSecond, formatBytes(end.peakMemory));
    text += std::format("Next: headroom {} \"{}\"\n",
                        end.status == RunStatus::Stopped ? "resume" : "evaluate", toUtf8(run));
    console.printResult(
        {{"status", nameOf(end.status)},
         {"run", absolutePath(run)},
         {"model", RunFolder::isRun(run) ? Json(RunFolder::at(run).settings().model) : Json()},
         {"steps", end.steps},
         {"images_per_second", end.imagesPerSecond},
         {"predicted_peak_bytes", end.predictedPeak},
         {"peak_bytes", end.peakMemory},
         {"recoveries", end.recoveries},
         {"lost_images", end.lostImages},
         {"message", end.message}},
        failed ? "" : text);
    if (!failed)
        return ExitStatus::Done;
    return end.outOfMemory ? ExitStatus::DoesNotFit : ExitStatus::Failed;
}

ExitStatus train(const Arguments& arguments, Console& console)
{
    const Settings settings = settingsFrom(arguments);
    const Path project = arguments.path("project");
    const Path run = arguments.has("--run") ? arguments.path("--run") : reserveRunFolder(project);
    return report(endOf([&] {
                      return trainRun(project, run, settings, console.monitor(),
                                      displayOn(console));
                  }),
                  run, console);
}

ExitStatus resume(const Arguments& arguments, Console& console)
{
    const Path run = arguments.path("run");
    return report(endOf([&] {
                      return resumeRun(run, arguments.settings, console.monitor(),
                                       displayOn(console));
                  }),
                  run, console);
}

ExitStatus adjust(const Arguments& arguments, Console& console)
{
    const Path run = arguments.path("run");
    const std::string message = adjustRun(run, arguments.settings, console.monitor());
    console.printResult({{"run", absolutePath(run)}, {"message", message}},
                        message + " This takes effect from the next step.\n");
    return ExitStatus::Done;
}

ExitStatus pause(bool paused, const Arguments& arguments, Console& console)
{
    const Path run = arguments.path("run");
    pauseRun(run, paused);
    console.printResult({{"run", absolutePath(run)}},
                        paused ? "The run will pause after its current step.\n"
                               : "The run continues.\n");
    return ExitStatus::Done;
}

ExitStatus stop(const Arguments& arguments, Console& console)
{
    const Path run = arguments.path("run");
    const auto [savedStep, loss] = stopRun(run, console.monitor());
    if (!loss.empty())
        console.say("warning: " + loss);
    console.printResult(
        {{"run", absolutePath(run)}, {"saved_step", savedStep}, {"message", loss}},
        std::format("The run has stopped, and is saved up to step {}.\n", savedStep));
    return ExitStatus::Done;
}

} // namespace

std::vector<Command> trainingCommands()
{
    using enum Parameter::Count;
    const Parameter run{"run", "The run's folder."};
    return {
        {"train",
         "Train a detector. Ctrl+C saves a checkpoint and stops.",
         {{"project", "The project's folder."},
          {"--run", "A new or empty folder for the run. Default: PROJECT/runs/run-N.", Optional,
           "DIR"},
          configParameter()},
         train,
         Command::Flags::AllSettings},
        {"resume",
         "Continue a run from its last checkpoint.",
         {run},
         resume,
         Command::Flags::SettingsThatKeepTheResult},
        {"adjust",
         "Change the settings of a run while it is training, from its next step on.",
         {run},
         adjust,
         Command::Flags::AdjustableSettings},
        {"pause",
         "Pause a run that is training. It saves a checkpoint and keeps its memory allocated.",
         {run},
         std::bind_front(pause, true)},
        {"unpause", "Continue a paused run.", {run}, std::bind_front(pause, false)},
        {"stop",
         "Stop a run that is training, and wait until it has saved a checkpoint.",
         {run},
         stop},
    };
}

} // namespace headroom::cli
