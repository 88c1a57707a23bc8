#include "engine/commands/training.h"

#include "engine/core/file_lock.h"
#include "engine/jobs/event_log.h"
#include "engine/jobs/supervisor.h"
#include "engine/options/config_file.h"
#include "engine/project/project.h"
#include "engine/project/run_folder.h"
#include "engine/weights/safetensors.h"

#include <algorithm>
#include <format>

namespace headroom {
namespace {

using namespace std::chrono_literals;

bool hasObjects(const std::vector<const Image*>& images)
{
    return std::ranges::any_of(images, [](const Image* image) {
        return !std::ranges::all_of(image->annotations, &Annotation::crowd);
    });
}

void checkDataset(const Dataset& dataset, const Path& project, const Monitor& monitor)
{
    if (!hasObjects(dataset.labelledImages(Split::Train)))
        throw badInput("the train split has no boxes to learn from", project,
                       "import labelled training images first");
    for (const Split split : {Split::Train, Split::Val}) {
        for (const Image* image : dataset.labelledImages(split)) {
            if (!fs::exists(image->file))
                throw badInput("this image of the project is missing", image->file, "put it back");
        }
    }
    const std::vector<const Image*> val = dataset.labelledImages(Split::Val);
    if (val.empty())
        monitor.notice("There are no val images, so AP is measured on the training images.");
    else if (!hasObjects(val))
        monitor.notice("The val images have no boxes, so AP cannot be measured.");
}

Path downloadWeights(const HubFile& file, const Monitor& monitor)
{
    const Hub hub = Hub::fromEnvironment();
    try {
        return hub.fetch(file, monitor);
    } catch (const Error& error) {
        if (error.kind() != Error::Kind::Offline)
            throw;
        throw Error(error.kind(), error.cause(), {},
                    std::format("either fetch {} on another machine and give it with --weights "
                                "FILE, or train from scratch with --model fcos-nano",
                                hub.urlOf(file)));
    }
}

/// Also makes a path in `settings` absolute, since the run will be resumed from other folders.
std::optional<Path> findInitialWeights(Settings& settings, const Monitor& monitor)
{
    const std::optional<HubFile>& published = catalogueEntry(settings.model).pretrainedBackbone;
    if (settings.weights == "none" || (settings.weights == "auto" && !published)) {
        monitor.notice(settings.model + " starts from random weights.");
        return std::nullopt;
    }
    if (settings.weights != "auto" && settings.weights != "pretrained") {
        const SafetensorsReader file(absolutePath(pathFromUtf8(settings.weights)));
        settings.weights = toUtf8(file.path());
        return file.path();
    }
    if (!published)
        throw badInput(settings.model + " has no pretrained weights", {},
                       "leave out --weights to train it from scratch");
    return downloadWeights(*published, monitor);
}

/// The worker logs its own end, unless it dies.
EndEvent logDeath(const RunFolder& run, const Error& error)
{
    const History history = History::read(run.eventsFile());
    EndEvent end{.status = RunStatus::Failed,
                 .steps = history.lastStep(),
                 .message = std::format("{} Resume the run to continue from its last checkpoint.",
                                        error.what())};
    for (const StepEvent& step : history.steps)
        end.peakMemory = std::max(end.peakMemory, step.memory);
    if (const auto lock = FileLock::acquire(run.workerLock()))
        EventLog(run.eventsFile()).append(end);
    return end;
}

EndEvent supervise(const RunFolder& run, const Overrides& overrides, const Monitor& monitor,
                   const EventSink& sink)
{
    // The wait covers a `stop` that holds the lock for a moment to see whether the run is live.
    const std::optional<FileLock> lock = FileLock::acquire(run.supervisorLock(), 500ms);
    if (!lock)
        throw badInput("another program is training this run", run.path());
    fs::remove(run.stopRequest());

    bool started = false;
    std::optional<EndEvent> end;
    const auto relay = [&](const Event& event) {
        started = started || std::holds_alternative<StartEvent>(event);
        if (const auto* ending = std::get_if<EndEvent>(&event))
            end = *ending;
        else if (const auto* notice = std::get_if<NoticeEvent>(&event))
            monitor.notice(notice->message);
        else if (const auto* plan = std::get_if<PlanEvent>(&event))
            monitor.notice(plan->message);
        sink(event);
    };
    try {
        runInWorker(TrainJob{run.path(), overrides}, relay,
                    [&] { return monitor.stopRequested() || fs::exists(run.stopRequest()); });
    } catch (const Error& error) {
        if (!started && error.kind() == Error::Kind::BadInput)
            throw;
        if (!end)
            relay(logDeath(run, error));
    }
    if (!end)
        throw failure("the worker ended without a result", run.path());
    return *end;
}

} // namespace

EndEvent trainRun(const Path& project, const Path& run, Settings settings, const Monitor& monitor,
                  const EventSink& sink)
{
    const RunFolder folder = [&] {
        Project opened = Project::open(project);
        const Dataset dataset = opened.dataset();
        RunFolder::requireVacant(run);
        checkDataset(dataset, project, monitor);
        const std::optional<Path> weights = findInitialWeights(settings, monitor);
        return RunFolder::create(run, settings, dataset, opened.folder(), weights);
    }();
    if (!settings.learningRate && settings.batch != Settings().batch)
        monitor.notice(std::format("The learning rate is {:.3g}, rescaled for a batch of {}.",
                                   settings.peakLearningRate(), settings.batch));
    try {
        return supervise(folder, {}, monitor, sink);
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
    for (const auto& [key, value] : overrides) {
        if (!optionNamed(key).keepsResult)
            throw badInput(std::format("the setting '{}' would change the run's result", key), {},
                           "start a new run for that");
    }
    withOverrides(folder.settings(), overrides); // Bad values are refused before a worker starts.
    return supervise(folder, overrides, monitor, sink);
}

void stopRun(const Path& run, const Monitor& monitor)
{
    const RunFolder folder = RunFolder::open(run);
    if (FileLock::acquire(folder.supervisorLock()))
        throw badInput("this run is not being trained", run);
    do {
        // Written again and again, because a supervisor that is just starting clears the file.
        writeFile(folder.stopRequest(), {});
        monitor.advance({"Waiting for the run to save"});
    } while (!FileLock::acquire(folder.supervisorLock(), 200ms));
    fs::remove(folder.stopRequest());
}

TrainingOverview trainingOverview(const Path& project, const Monitor& monitor)
{
    try {
        if (const std::vector<Path> runs = RunFolder::runsOf(project); !runs.empty()) {
            const RunFolder run = RunFolder::open(runs.back());
            return {RunRecord{run.path(), History::read(run.eventsFile())}, run.settings()};
        }
        if (const Path file = project / "settings.yaml"; fs::exists(file))
            return {std::nullopt, readConfig(file)};
    } catch (const Error& error) {
        monitor.notice(error.what());
    }
    return {};
}

Path nextRunFolder(const Path& project)
{
    return RunFolder::nextRunOf(project);
}

} // namespace headroom
