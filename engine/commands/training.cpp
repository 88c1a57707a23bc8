#include "engine/commands/training.h"

#include "engine/commands/devices.h"
#include "engine/commands/planning.h"
#include "engine/commands/supervision.h"
#include "engine/commands/weights.h"
#include "engine/core/file_lock.h"
#include "engine/core/platform.h"
#include "engine/jobs/history.h"
#include "engine/project/project.h"
#include "engine/project/run_folder.h"

#include <algorithm>
#include <format>

namespace headroom {
namespace {

using namespace std::chrono_literals;

void checkDataset(const Dataset& dataset, const Path& project, const Monitor& monitor)
{
    requireBoxes(dataset, project);
    for (const Split split : {Split::Train, Split::Val}) {
        for (const Image* image : dataset.labelledImages(split)) {
            if (!fs::exists(image->file))
                throw badInput("this image of the project is missing", image->file,
                               "put it back, or show its new folder with 'headroom relink' or File "
                               "> Find moved images");
        }
    }
    if (dataset.labelledImages(Split::Val).empty())
        monitor.notice("There are no val images, so AP is measured on the training images.");
    else if (!dataset.hasObjects(Split::Val))
        monitor.notice("The val images have no boxes, so AP cannot be measured.");
}

FileLock takeCharge(const RunFolder& run)
{
    // The wait covers a `stop` that holds the lock for a moment to see whether the run is live.
    std::optional<FileLock> lock = FileLock::acquire(run.supervisorLock(), 500ms);
    if (!lock)
        throw badInput("another program is training this run", run.path());
    removeFile(run.stopRequest());
    removeFile(run.pauseRequest());
    return std::move(*lock);
}

void requireLive(const RunFolder& run, std::string advice = {})
{
    if (FileLock::acquire(run.supervisorLock()))
        throw badInput("this run is not being trained", run.path(), std::move(advice));
}

void requireAll(const Overrides& overrides, bool Option::* quality, std::string_view otherwise)
{
    for (const auto& [key, value] : overrides) {
        if (!(optionNamed(key).*quality))
            throw badInput(std::format("the setting '{}' {}", key, otherwise), {},
                           "start a new run for that");
    }
}

} // namespace

EndEvent trainRun(const Path& project, const Path& run, Settings settings, const Monitor& monitor,
                  const EventSink& sink)
{
    // Which card `auto` takes is known only after the plan, which must see them all at their
    // freest.
    CardClaim claim = claimForTraining(settings.device, monitor);
    Assessment assessment;
    const RunFolder folder = [&] {
        Project opened = Project::open(project);
        const Dataset dataset = opened.dataset();
        RunFolder::requireVacant(run);
        checkDataset(dataset, project, monitor);
        assessment = assessJob(dataset, settings, monitor);
        requireFit(assessment);
        claim = claimForTraining(assessment.plan.device, monitor);
        const std::optional<Path> weights = findInitialWeights(settings, monitor);
        return RunFolder::create(run, settings, dataset, opened.folder(), weights);
    }();
    if (assessment.hasRemarks)
        monitor.notice(assessment.explanation());
    if (!settings.learningRate && settings.batch != Settings().batch)
        monitor.notice(std::format("The learning rate is {:.3g}, rescaled for a batch of {}.",
                                   settings.peakLearningRate(), settings.batch));
    try {
        const FileLock lock = takeCharge(folder);
        return superviseRun(folder, assessment, monitor, sink);
    } catch (const Error&) {
        if (!fs::exists(folder.lastCheckpoint()) && !fs::exists(folder.supervisorLock()))
            folder.discard();
        throw;
    }
}

EndEvent resumeRun(const Path& run, const Overrides& overrides, const Monitor& monitor,
                   const EventSink& sink)
{
    const RunFolder folder = RunFolder::open(run);
    requireAll(overrides, &Option::keepsResult, "would change the run's result");
    if (fs::exists(folder.bestCheckpoint()) && !fs::exists(folder.lastCheckpoint()))
        throw badInput("this run has no last checkpoint to resume from", run,
                       "start a new run with its best.safetensors as --weights");
    const FileLock lock = takeCharge(folder);
    const Settings settings = settingsToGoOnWith(folder, overrides);
    CardClaim claim = claimForTraining(settings.device, monitor);
    const Assessment assessment = assessJob(folder.dataset(), settings, monitor);
    requireFit(assessment);
    claim = claimForTraining(assessment.plan.device, monitor);
    if (!overrides.empty())
        folder.addAdjustments(overrides);
    return superviseRun(folder, assessment, monitor, sink);
}

std::string adjustRun(const Path& run, const Overrides& changes, const Monitor& monitor)
{
    const RunFolder folder = RunFolder::open(run);
    requireAll(changes, &Option::adjustable, "cannot change while a run is live");
    if (changes.empty())
        throw badInput("there is nothing to adjust", {},
                       "give --memory, --micro-batch, --recompute, --batch or --size");
    const Settings settings = settingsToGoOnWith(folder, changes);
    if (settings.tile > 0 && changes.contains("size"))
        throw badInput("this run works on tiles, so its size has no effect", run);
    requireLive(folder, "'headroom resume' takes a new budget or micro-batch");

    const History history = History::read(folder.eventsFile());
    requireFit(assessJob(folder.dataset(), settings, monitor,
                         history.steps.empty() ? 0 : history.steps.back().memory));
    const Settings before = folder.adjustedSettings();
    folder.addAdjustments(changes);
    return describeAdjustment(before, folder.adjustedSettings());
}

void stopRun(const Path& run, const Monitor& monitor)
{
    const RunFolder folder = RunFolder::open(run);
    requireLive(folder);
    do {
        // Written again and again, because a supervisor that is just starting clears the file.
        writeFile(folder.stopRequest(), {});
        monitor.advance({"Waiting for the run to save"});
    } while (!FileLock::acquire(folder.supervisorLock(), 200ms));
    removeFile(folder.stopRequest());
}

void pauseRun(const Path& run, bool paused)
{
    const RunFolder folder = RunFolder::open(run);
    requireLive(folder);
    if (paused)
        writeFile(folder.pauseRequest(), {});
    else
        removeFile(folder.pauseRequest());
}

} // namespace headroom
