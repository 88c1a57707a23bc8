#pragma once

#include "engine/core/stopwatch.h"
#include "engine/jobs/events.h"
#include "engine/loader/sampler.h"
#include "engine/neural/training/checkpoint.h"
#include "engine/planning/plan.h"
#include "engine/project/run_folder.h"

namespace headroom {

/// What a trainer works with. All of it must outlive the trainer.
struct TrainingContext {
    const RunFolder& run;
    const Settings& settings;
    const Dataset& dataset;
    const Sampler& sampler;
    const ModelDescription& description;
    Plan plan;
    EventSink emit;
    std::function<bool()> stopRequested;
};

/// The training loop: steps, validations and checkpoints, until the run ends or is stopped.
class Trainer {
public:
    /// The run's last checkpoint must hold `learner` at `position`.
    Trainer(TrainingContext context, Learner& learner, Position position);

    /// Returns for a run that finished or was stopped, and throws for one that failed. Either
    /// way, the last checkpoint is as recent as a sound one can be.
    EndEvent run();

private:
    RunStatus loop();
    bool ranOutOfPatience() const;
    void step(std::span<const Sample> batch);
    void validate();
    void record(double ap, double ap50);
    double secondsLeft() const;

    bool weightsAreSound();
    void save();
    void saveIfDue();
    Error divergence() const;

    TrainingContext m_context;
    Learner& m_learner;
    const Schedule& m_schedule;
    Position m_position;
    Position m_saved;
    Stopwatch m_sinceSave;

    // Of this worker alone, for the speed and the time left.
    Stopwatch m_sinceStart;
    Stopwatch m_sinceStepBegan;
    std::int64_t m_firstSample;
    double m_secondsInSteps = 0;
};

} // namespace headroom
