#pragma once

#include "engine/core/stopwatch.h"
#include "engine/loader/data_loader.h"
#include "engine/neural/training/checkpointer.h"
#include "engine/neural/training/lost_images.h"
#include "engine/tasks/task.h"

namespace headroom {

/// What a trainer works with. All of it must outlive the trainer.
struct TrainingContext {
    const RunFolder& run;
    const Dataset& dataset;
    const Hardware& hardware;
    const Profile& profile;
    SupervisorLink& link;
    int stepsDown = 0; ///< See `TrainJob`.
};

/// The training loop: steps, validations and checkpoints, until the run ends or is stopped.
class Trainer {
public:
    /// The run's last checkpoint, if it has one, must hold `learner` at `position`.
    Trainer(TrainingContext context, ModelDescription description, Learner& learner,
            TrainingState position);

    /// Returns for a run that finished or was stopped, and throws for one that failed. Either
    /// way, the last checkpoint is as recent as a sound one can be.
    EndEvent run();

private:
    const Schedule& schedule() const { return m_loader->sampler().schedule(); }
    Planner planner() const;
    PlanGovernor firstGovernor() const;
    void adopt(const Plan& plan);
    void announce();
    void takeAdjustments();

    RunStatus loop();
    void advance();
    void pause(const std::function<void()>& wait);
    std::string closingMessage() const;
    bool ranOutOfPatience() const;
    Batch batchAt(Schedule::Point point);
    void step();
    void report(const Gradient& gradient, double rate);
    void validate();
    std::optional<Scores> score();
    void record(const Scores& scores);

    bool weightsAreSound();
    /// The checkpoint may still be on its way to the disk after this, but not after `save`.
    void startSave();
    void save();
    bool saveIsDue() const;
    Error divergence() const;

    TrainingContext m_context;
    SupervisorLink& m_link;
    ModelDescription m_description;
    Learner& m_learner;
    TrainingState m_position;
    std::optional<std::int64_t> m_soundStep; ///< The latest whose weights were found sound.
    Stopwatch m_sinceSave;
    LostImages m_lost;

    Overrides m_adjustments;
    Settings m_settings; ///< With the adjustments.
    std::optional<DataLoader> m_loader;
    std::optional<Batch>
        m_nextBatch; ///< Announced to the learner, which may have begun to load it.
    BudgetEnforcer m_enforcer;
    Checkpointer m_checkpointer;

    // Of this worker alone.
    Stopwatch m_sinceStart;
    std::int64_t m_firstSample;
    double m_secondsInSteps = 0;
    double m_lastStepSeconds = 0;
    double m_lastWaitSeconds = 0;
    double m_secondsPaused = 0;
    Bytes m_predictedPeak = 0;
};

} // namespace headroom
