#include "engine/neural/training/train_job.h"

#include "engine/core/file_lock.h"
#include "engine/core/system.h"
#include "engine/jobs/event_log.h"
#include "engine/jobs/history.h"
#include "engine/neural/models/factory.h"
#include "engine/neural/training/trainer.h"

#include <ATen/Parallel.h>

namespace headroom {
namespace {

using namespace std::chrono_literals;

struct Network {
    ModelDescription description;
    std::shared_ptr<Detector> detector;
};

void takeOverWeights(SafetensorsReader& checkpoint, Network& network, int seed)
{
    const ModelDescription earlier = ModelDescription::of(checkpoint);
    if (earlier.name != network.description.name)
        throw badInput(std::format("this is a checkpoint of {}, not of {}", earlier.name,
                                   network.description.name),
                       checkpoint.path(), "add --model " + earlier.name);
    network.description.pretrainedBackbone = earlier.pretrainedBackbone;
    network.detector = buildDetector(network.description, seed);
    NamedTensors weights = network.detector->state();
    if (earlier.classes != network.description.classes)
        std::erase_if(weights, [](const auto& item) {
            return item.first.find("classifier") != std::string::npos;
        });
    readTrainedWeights(checkpoint, weights);
}

void takePublishedWeights(SafetensorsReader& file, Network& network, int seed)
{
    network.description.pretrainedBackbone = true;
    network.detector = buildDetector(network.description, seed);
    try {
        loadPublishedWeights(network.detector->backbone(), file);
    } catch (const Error& error) {
        throw badInput(std::format("these weights do not fit {}, as {}", network.description.name,
                                   error.cause()),
                       file.path());
    }
}

Network newNetwork(const RunFolder& run, const Settings& settings, const Dataset& dataset)
{
    Network network{{settings.model, dataset.classNames(), settings.size}};
    if (const std::optional<Path>& weights = run.initialWeights()) {
        SafetensorsReader file(*weights);
        if (isCheckpoint(file))
            takeOverWeights(file, network, settings.seed);
        else
            takePublishedWeights(file, network, settings.seed);
    } else {
        network.detector = buildDetector(network.description, settings.seed);
    }
    return network;
}

Network resumedNetwork(const SafetensorsReader& checkpoint)
{
    const ModelDescription description = ModelDescription::of(checkpoint);
    return {description, buildDetector(description)};
}

Learner learnerFor(const Network& network, const Settings& settings)
{
    if (!network.description.pretrainedBackbone)
        return {network.detector, settings};
    network.detector->backbone().freezeStages(settings.freeze);
    return {network.detector, settings, Detector::backbonePrefix};
}

Plan settlePlan(const RunFolder& run, const Settings& settings, const Overrides& overrides,
                Size canvas, const EventSink& emit)
{
    Plan plan = choosePlan(settings, canvas, usableCores());
    if (fs::exists(run.planFile())) {
        const Plan stored = readPlan(run.planFile());
        plan = revisePlan(stored, settings, overrides, canvas, usableCores());
        for (const std::string& change : describeChanges(stored, plan))
            emit(PlanEvent{std::format("Changed {}; only rounding can differ.", change)});
    }
    writePlan(run.planFile(), plan);
    return plan;
}

EndEvent train(const RunFolder& run, const Overrides& overrides, const EventSink& emit,
               const std::function<bool()>& stopRequested)
{
    const Settings settings = withOverrides(run.settings(), overrides);
    const Dataset dataset = run.dataset();
    const Sampler sampler(dataset, settings);
    const Plan plan = settlePlan(run, settings, overrides, sampler.canvas(), emit);
    at::set_num_threads(plan.threads);

    std::optional<SafetensorsReader> last;
    if (fs::exists(run.lastCheckpoint()))
        last.emplace(run.lastCheckpoint());
    const Network network = last ? resumedNetwork(*last) : newNetwork(run, settings, dataset);
    Learner learner = learnerFor(network, settings);
    Position position;
    if (last) {
        position = readCheckpoint(*last, learner);
        last.reset(); // Windows cannot replace a file that is open.
    } else {
        writeCheckpoint(run.lastCheckpoint(), network.description, learner, position);
    }

    return Trainer(
               {run, settings, dataset, sampler, network.description, plan, emit, stopRequested},
               learner, position)
        .run();
}

} // namespace

void runTrainJob(const TrainJob& job, const EventSink& sink,
                 const std::function<bool()>& stopRequested)
{
    const RunFolder run = RunFolder::open(job.run);
    std::optional<FileLock> lock = FileLock::acquire(run.workerLock());
    if (!lock)
        sink(NoticeEvent{"Waiting for the run's previous worker to save and end."});
    while (!lock) {
        if (stopRequested()) {
            sink(EndEvent{RunStatus::Stopped, History::read(run.eventsFile()).lastStep()});
            return;
        }
        lock = FileLock::acquire(run.workerLock(), 100ms);
    }
    AtomicFile::removeLeftovers(run.lastCheckpoint());
    AtomicFile::removeLeftovers(run.bestCheckpoint());

    EventLog log(run.eventsFile());
    const EventSink emit = [&](const Event& event) {
        log.append(event);
        sink(event);
    };
    emit(WorkerEvent{processId()});
    try {
        emit(train(run, job.overrides, emit, stopRequested));
    } catch (const std::exception& exception) {
        emit(EndEvent{.status = RunStatus::Failed,
                      .steps = History::read(run.eventsFile()).lastStep(),
                      .peakMemory = processMemory().peakResident,
                      .message = Error::from(exception).what()});
        throw;
    }
}

} // namespace headroom
