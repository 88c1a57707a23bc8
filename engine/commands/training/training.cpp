#include "engine/commands/training/training.h"

#include "engine/catalogue/model_description.h"
#include "engine/commands/dataset/image_files.h"
#include "engine/commands/machine/devices.h"
#include "engine/commands/runs/checkpoints.h"
#include "engine/commands/runs/lineage.h"
#include "engine/commands/runs/weights.h"
#include "engine/commands/training/planning.h"
#include "engine/commands/training/run_setup.h"
#include "engine/commands/training/supervision.h"
#include "engine/dataset/health.h"
#include "engine/jobs/history.h"
#include "engine/project/project.h"
#include "engine/project/run_folder.h"
#include "engine/system/file_lock.h"
#include "engine/system/platform.h"

#include <QScopeGuard>

#include <algorithm>
#include <format>

namespace headroom {
namespace {

using namespace std::chrono_literals;

/// The run itself lists the few that it goes on without.
void requireMostImages(const Dataset& dataset, const Path& project, const Monitor& monitor)
{
    std::vector<const Image*> images = dataset.labelledImages(Split::Train);
    ImageInspector inspector(project);
    std::ranges::copy(dataset.labelledImages(Split::Val), std::back_inserter(images));
    const std::vector<Problem> lost = findUnusableImages(images, inspector, monitor);
    inspector.save(project);
    if (areManyLost(dataset,
                    [&inspector](const Image& image) { return !inspector.faultOf(image).empty(); }))
        throw unusableImagesError(lost);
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
                           "start a new run to change it");
    }
}

} // namespace

EndEvent trainRun(const Path& project, const Path& run, Settings settings, const Monitor& monitor,
                  const EventSink& sink)
{
    // A folder that was reserved for a run which cannot start goes again.
    const auto release = qScopeGuard([&] {
        if (std::error_code kept;
            run.parent_path().filename() == "runs" && fs::is_directory(run, kept))
            fs::remove(run, kept);
    });
    // Which card `auto` takes is known only after the plan, which must see them all at their
    // freest.
    CardClaim claim = claimForTraining(settings.device, monitor);
    FitAssessment assessment;
    Remarks remarks;
    const RunFolder folder = [&] {
        identifyImages(project, monitor);
        Project opened = Project::open(project);
        Dataset dataset = opened.dataset();
        RunFolder::requireVacant(run);
        requireLabels(dataset, settings, project);
        requireMostImages(dataset, opened.folder(), monitor);
        assessment = assessJob(dataset, settings, monitor);
        settings = assessment.settled(settings);
        requireFit(assessment);
        claim = claimForTraining(assessment.plan.device, monitor);
        RunOrigin origin{opened.folder(), opened.id(), findInitialWeights(settings, monitor)};
        origin.resolved = resolveSettings(dataset, settings, remarks, monitor);
        origin.modelReason = assessment.modelReason;
        if (!origin.modelReason.empty())
            remarks.insert(remarks.begin(), origin.modelReason);
        inheritFromWeights(origin, dataset);
        keepLeaksOutOfScores(dataset, remarks);
        remarkOnValSplit(dataset, settings, remarks);
        return RunFolder::create(run, settings, dataset, origin);
    }();
    // They are of no use if the run then fails to start.
    const auto withRemarks = [&](const Event& event) {
        sink(event);
        for (const std::string& remark :
             std::holds_alternative<StartEvent>(event) ? std::exchange(remarks, {}) : Remarks()) {
            monitor.notice(remark);
            sink(NoticeEvent{remark});
        }
    };
    if (assessment.hasRemarks)
        monitor.notice(assessment.explanation());
    if (!settings.learningRate && settings.batchRateFactor() != 1)
        monitor.notice(std::format("The learning rate is {:.3g}, rescaled for a batch of {}.",
                                   settings.peakLearningRate(), settings.batch));
    try {
        const FileLock lock = takeCharge(folder);
        return superviseRun(folder, assessment, monitor, withRemarks);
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
        throw badInput(
            "this run has no last checkpoint to resume from", run,
            "start a new run with its best.safetensors as the initial weights (--weights)");
    const FileLock lock = takeCharge(folder);
    storeImagePaths(folder, labelsOf(folder));
    mendCheckpoints(folder, monitor);
    const Settings settings = resumeSettingsOf(folder, overrides);
    CardClaim claim = claimForTraining(settings.device, monitor);
    const FitAssessment assessment = assessJob(folder.dataset(), settings, monitor);
    requireFit(assessment);
    claim = claimForTraining(assessment.plan.device, monitor);
    if (!overrides.empty())
        folder.addAdjustments(overrides);
    return superviseRun(folder, assessment, monitor, sink);
}

std::string adjustRun(const Path& run, const Overrides& changes, const Monitor& monitor)
{
    const RunFolder folder = RunFolder::open(run);
    requireAll(changes, &Option::adjustable, "cannot change while a run is training");
    if (changes.empty())
        throw badInput(
            "there is nothing to adjust", {},
            "change the memory budget (--memory), the micro-batch (--micro-batch), recomputation "
            "(--recompute), the batch (--batch) or the image size (--size)");
    const Settings settings = resumeSettingsOf(folder, changes);
    if (settings.view().isTiled() && changes.contains("size"))
        throw badInput("this run works on tiles, so the image size has no effect", run);
    requireLive(folder,
                "resume it first (headroom resume also takes a new memory budget or micro-batch)");

    const History history = History::read(folder.eventsFile());
    requireFit(assessJob(folder.dataset(), settings, monitor,
                         history.steps.empty() ? 0 : history.steps.back().memory));
    const Settings before = folder.adjustedSettings();
    folder.addAdjustments(changes);
    return describeAdjustment(before, folder.adjustedSettings());
}

StopResult stopRun(const Path& run, const Monitor& monitor)
{
    const RunFolder folder = RunFolder::open(run);
    requireLive(folder);
    do {
        // Written again and again, because a supervisor that is just starting clears the file.
        writeFile(folder.stopRequest(), {});
        monitor.advance({"Waiting for the run to save"});
    } while (!FileLock::acquire(folder.supervisorLock(), 200ms));
    removeFile(folder.stopRequest());

    // On a full disk the log ends early too, so the checkpoint itself is asked.
    const History history = History::read(folder.eventsFile());
    const std::int64_t saved = fs::exists(folder.lastCheckpoint())
                                   ? stepOf(SafetensorsReader(folder.lastCheckpoint()))
                                   : 0;
    const std::int64_t reached = history.end ? history.end->steps : history.lastStep();
    if (history.end && reached <= saved)
        return {saved};
    const std::string what = history.end ? std::format("Steps {} to {}", saved + 1, reached)
                                         : std::format("Any steps after step {}", saved);
    return {saved, what + " could not be saved, so resuming the run repeats them. Check that the "
                          "disk has free space."};
}

void pauseRun(const Path& run, bool paused)
{
    const RunFolder folder = RunFolder::open(run);
    requireLive(folder);
    folder.setPaused(paused);
}

bool isPauseRequested(const Path& run)
{
    return RunFolder::isRun(run) && fs::exists(RunFolder::at(run).pauseRequest());
}

} // namespace headroom
