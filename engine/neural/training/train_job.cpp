#include "engine/neural/training/train_job.h"

#include "engine/jobs/event_log.h"
#include "engine/jobs/history.h"
#include "engine/neural/stepping/compute_mode.h"
#include "engine/neural/training/initial_network.h"
#include "engine/neural/training/mode_check.h"
#include "engine/neural/training/trainer.h"
#include "engine/system/file_lock.h"
#include "engine/system/platform.h"
#include "engine/system/process.h"

namespace headroom {
namespace {

using namespace std::chrono_literals;

Learner learnerFor(DescribedModel network, const Hardware& hardware, Settings settings,
                   const ComputeMode& mode)
{
    settings.backboneRate = settings.effectiveBackboneRate(network.description.kernelScale);
    const bool pretrained = network.description.pretrainedBackbone;
    const auto makeModel = [&] {
        auto module =
            network.module ? std::exchange(network.module, {}) : buildNetwork(network.description);
        module->backbone().freezeStages(pretrained ? settings.effectiveFreeze() : 0);
        return withMemoryFormat(module, mode);
    };
    return {makeModel, hardware, settings,
            pretrained ? std::optional(Network::backbonePrefix) : std::nullopt};
}

EndEvent train(const TrainJob& job, const RunFolder& run, const Hardware& hardware,
               SupervisorLink& link)
{
    const Settings settings = run.adjustedSettings(link.control().adjustments);
    const Dataset dataset = run.dataset();
    std::optional<SafetensorsReader> last;
    if (fs::exists(run.lastCheckpoint()))
        last.emplace(run.lastCheckpoint());

    const DescribedModel network =
        last ? DescribedModel{ModelDescription::of(*last)}
             : initialNetwork(settings, job.profile.config, dataset, run.origin());
    const Profile profile =
        last ? job.profile
             : verifyPrecisionOnWeights(job.profile, *network.module, hardware,
                                        std::bind_front(&SupervisorLink::emit, &link));
    Learner learner = learnerFor(network, hardware, settings, profile.mode());
    TrainingState position = last ? readCheckpoint(*last, learner) : TrainingState();
    if (!fs::exists(run.bestCheckpoint()))
        position.bestScore = notMeasured; // If it was lost, the next validation makes another.
    last.reset();                         // Windows cannot replace a file that is open.
    return Trainer({run, dataset, hardware, profile, link, job.stepsDown}, network.description,
                   learner, position)
        .run();
}

} // namespace

void runTrainJob(const TrainJob& job, const Hardware& hardware, const EventSink& sink,
                 const ControlSource& control)
{
    const RunFolder run = RunFolder::open(job.run);
    std::optional<FileLock> lock = FileLock::acquire(run.workerLock());
    if (!lock)
        sink(NoticeEvent{"Waiting for the run's previous worker to save and end."});
    while (!lock) {
        if (control().stop) {
            sink(EndEvent{RunStatus::Stopped, History::read(run.eventsFile()).lastStep()});
            return;
        }
        sink(PulseEvent{});
        lock = FileLock::acquire(run.workerLock(), 250ms);
    }
    AtomicFile::removeLeftovers(run.lastCheckpoint());
    AtomicFile::removeLeftovers(run.bestCheckpoint());
    keepAwake();

    EventLog log(run.eventsFile());
    int recoveries = job.recoveries;
    const auto emit = [&](const Event& event) {
        recoveries += std::holds_alternative<RecoveryEvent>(event) ? 1 : 0;
        if (!std::holds_alternative<PulseEvent>(event) &&
            !std::holds_alternative<PauseRequestEvent>(event))
            log.append(event);
        sink(event);
    };
    emit(WorkerEvent{processId()});
    SupervisorLink link(emit, control);
    EndEvent end = train(job, run, hardware, link);
    end.recoveries = recoveries;
    emit(end);
}

} // namespace headroom
