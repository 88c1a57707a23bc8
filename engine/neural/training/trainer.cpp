#include "engine/neural/training/trainer.h"

#include "engine/neural/training/validation.h"
#include "engine/planning/plan_file.h"
#include "engine/text/phrases.h"

#include <numeric>

namespace headroom {
namespace {

constexpr int maxSkipsInARow = 10;

} // namespace

Trainer::Trainer(TrainingContext context, ModelDescription description, Learner& learner,
                 TrainingState position)
    : m_context(context),
      m_link(context.link),
      m_description(std::move(description)),
      m_learner(learner),
      m_position(position),
      m_lost(context.dataset, m_link),
      m_adjustments(m_link.control().adjustments),
      m_settings(context.run.adjustedSettings(m_adjustments)),
      m_loader(std::in_place, context.dataset, m_settings,
               Schedule::Point{position.step, position.samples}),
      m_enforcer(
          firstGovernor(), context.hardware, [this](const Plan& plan) { adopt(plan); },
          [this](const Event& event) { m_link.emit(event); }),
      m_checkpointer(context.run, m_link, m_enforcer, m_description, learner, position),
      m_firstSample(position.samples)
{
    m_description.mapping = context.dataset.mapping;
    m_description.view = m_settings.view();
}

Planner Trainer::planner() const
{
    return {m_context.profile, workloadOf(m_context.dataset, m_settings), m_settings};
}

PlanGovernor Trainer::firstGovernor() const
{
    const std::optional<Plan> stored = readPlanIfAny(m_context.run.planFile());
    PlanGovernor governor(planner(), m_context.hardware.supply(),
                          m_context.stepsDown > 0 ? std::nullopt : stored);
    governor.stepDownAfterOomKills(m_context.stepsDown);
    if (!stored && fs::exists(m_context.run.planFile()))
        m_link.emit(PlanEvent{"plan.json was damaged, so a new plan was made; the result stays the "
                              "same apart from rounding."});
    if (stored && *stored != governor.plan())
        m_link.emit(
            PlanEvent{std::format("Changed {}; the result stays the same apart from rounding.",
                                  join(describeChanges(*stored, governor.plan()), ", "))});
    return governor;
}

void Trainer::adopt(const Plan& plan)
{
    m_checkpointer.finish(); // The new plan may have no room for its copy.
    m_loader->configure(plan.loaderThreads, plan.loaderDepth, plan.cache);
    m_learner.setOffload(plan.offload);
    m_predictedPeak = std::max(m_predictedPeak, m_enforcer.forecast().peak.device);
    m_link.writeOrWaitForSpace(m_position.step, m_context.run.path(), mebibyte,
                               [&] { writePlan(m_context.run.planFile(), plan); });
}

void Trainer::announce()
{
    const Plan& plan = m_enforcer.plan();
    m_link.emit(StartEvent{m_position.step, schedule().totalSteps(), plan.device, plan.microBatch,
                           plan.threads, plan.precision, plan.recompute, m_enforcer.budget(),
                           m_enforcer.forecast().peak.device});
}

void Trainer::takeAdjustments()
{
    Overrides adjustments = m_link.control().adjustments;
    if (adjustments == m_adjustments)
        return;
    // A resume takes the adjustments from its first step on, so it must start here or later.
    save();
    m_adjustments = std::move(adjustments);
    const Settings before =
        std::exchange(m_settings, m_context.run.adjustedSettings(m_adjustments));
    m_description.view = m_settings.view();
    m_loader.emplace(m_context.dataset, m_settings,
                     Schedule::Point{m_position.step, m_position.samples});
    m_nextBatch.reset();
    m_enforcer.replace(planner());
    m_link.emit(AdjustEvent{m_position.step + 1, describeAdjustment(before, m_settings)});
    announce();
}

EndEvent Trainer::run()
{
    announce();
    EndEvent end;
    try {
        const bool canResume =
            fs::exists(m_context.run.lastCheckpoint()) || m_checkpointer.writeFirst();
        end.status = canResume ? loop() : RunStatus::Stopped;
    } catch (const Error& error) {
        // These leave the learner between two steps. With its device lost, it is beyond saving.
        if (error.kind() != Error::Kind::WorkerLost) {
            m_enforcer.relax();
            save();
        }
        throw;
    }
    save();

    end.steps = m_position.step;
    if (m_secondsInSteps > 0)
        end.imagesPerSecond =
            static_cast<double>(m_position.samples - m_firstSample) / m_secondsInSteps;
    end.peakMemory = m_context.hardware.peak();
    end.predictedPeak = std::max(m_predictedPeak, m_enforcer.forecast().peak.device);
    if (m_checkpointer.saved() != m_position)
        end.status = RunStatus::Stopped;
    end.message = closingMessage();
    end.lostImages = m_lost.reported();
    return end;
}

std::string Trainer::closingMessage() const
{
    std::vector<std::string> sentences;
    if (const TrainingState& saved = m_checkpointer.saved(); saved != m_position)
        sentences.push_back(std::format(
            "The work up to step {} could not be saved, so the run will resume after step {}.",
            m_position.step, saved.step));
    else if (ranOutOfPatience() && m_position.samples < schedule().totalSamples())
        sentences.push_back(std::format(
            "Ended early: the validation score has not improved in the last {} validations.",
            m_position.validationsSinceBest));
    if (const std::vector<Path> lost = m_lost.reported(); !lost.empty())
        sentences.push_back(std::format("The run continued without {}, such as {}.",
                                        counted(lost.size(), "image"), toUtf8(lost.front())));
    return join(sentences, " ");
}

RunStatus Trainer::loop()
{
    const auto isPaused = [this] { return m_link.control().paused; };
    while (m_position.validationDue ||
           (m_position.samples < schedule().totalSamples() && !ranOutOfPatience())) {
        m_checkpointer.poll();
        if (m_link.stopRequested())
            return RunStatus::Stopped;
        if (isPaused()) {
            pause([&] { m_link.holdWhile({m_position.step, "The run is paused."}, isPaused); });
            continue;
        }
        try {
            advance();
        } catch (const LostImages::TooMany&) {
            m_nextBatch.reset();
            m_loader->stopPrefetching(); // What it has made ahead is blank.
            pause([&] { m_lost.await(m_position.step); });
        }
    }
    return RunStatus::Finished;
}

void Trainer::advance()
{
    if (m_position.validationDue) {
        validate();
        return;
    }
    takeAdjustments();
    m_enforcer.follow();
    step();
    if (saveIsDue())
        startSave();
}

void Trainer::pause(const std::function<void()>& wait)
{
    save();
    const Stopwatch waited;
    wait();
    m_secondsPaused += waited.seconds();
}

bool Trainer::ranOutOfPatience() const
{
    const int patience = m_settings.effectivePatience();
    return patience > 0 && m_position.validationsSinceBest >= patience;
}

Batch Trainer::batchAt(Schedule::Point point)
{
    const Size canvas = m_loader->sampler().canvasOfStep(point.step);
    const auto load = [this, canvas, first = point.samples](std::int64_t index,
                                                            const Tensor& image) {
        m_link.pulse();
        const Stopwatch wait;
        Sample sample = resized(m_loader->take(first + index), canvas);
        m_lastWaitSeconds += wait.seconds();
        for (const Problem& problem : sample.lost)
            m_lost.add(m_position.step + 1, problem);
        image.copy_(torch::from_blob(sample.rgb.data, image.sizes(), torch::kByte));
        return std::move(sample.target);
    };
    return {canvas, m_loader->statsOf(point.samples, m_settings.batch), load, point.samples};
}

void Trainer::step()
{
    const Stopwatch stopwatch;
    m_lastWaitSeconds = 0;
    const std::int64_t samples = m_position.samples + m_settings.batch;
    const double rate = m_settings.peakLearningRate() *
                        schedule().rateFactor(std::midpoint(samples, m_position.samples));
    const bool validationDue =
        samples >= schedule().totalSamples() ||
        schedule().validationsBy(samples) > schedule().validationsBy(m_position.samples);
    const Batch batch = m_nextBatch ? *std::exchange(m_nextBatch, {})
                                    : batchAt({m_position.step, m_position.samples});
    if (!validationDue)
        m_nextBatch = batchAt({m_position.step + 1, samples});
    Gradient gradient;
    m_enforcer.attempt(m_position.step + 1, "the step", [&] {
        gradient = m_learner.computeGradient(batch, m_enforcer.plan(),
                                             m_nextBatch ? &*m_nextBatch : nullptr);
        if (gradient.isFinite())
            m_learner.commit(gradient, rate, m_position.updates + 1);
    });

    m_position.validationDue = validationDue;
    m_position.samples = samples;
    m_position.updates += gradient.isFinite() ? 1 : 0;
    m_position.skipsInARow = gradient.isFinite() ? 0 : m_position.skipsInARow + 1;
    ++m_position.step;
    m_lastStepSeconds = stopwatch.seconds();
    m_secondsInSteps += m_lastStepSeconds;

    report(gradient, rate);
    if (m_position.skipsInARow >= maxSkipsInARow)
        throw divergence();
}

void Trainer::report(const Gradient& gradient, double rate)
{
    if (!gradient.isFinite()) {
        m_link.emit(SkipEvent{m_position.step, std::isfinite(gradient.loss)
                                                   ? "the gradient is not finite"
                                                   : "the loss is not finite"});
        return;
    }
    const Device& device = *m_context.hardware.devices.front();
    const double secondsLeft = (m_sinceStart.seconds() - m_secondsPaused) /
                               static_cast<double>(m_position.samples - m_firstSample) *
                               static_cast<double>(schedule().totalSamples() - m_position.samples);
    m_link.emit(StepEvent{
        m_position.step, schedule().epochs(m_position.samples), gradient.loss, gradient.losses,
        rate, gradient.norm, m_enforcer.plan().microBatch, m_context.hardware.used(),
        m_lastStepSeconds, secondsLeft, m_enforcer.budget(), m_enforcer.forecast().peak.device,
        std::max<Bytes>(device.capacity() - m_enforcer.supply().device, 0), m_lastWaitSeconds});
}

void Trainer::validate()
{
    if (!weightsAreSound()) {
        if (m_position.samples >= schedule().totalSamples())
            throw divergence();
        m_position.validationDue = false;
    } else if (const std::optional<Scores> scores = score()) {
        record(*scores);
    }
}

std::optional<Scores> Trainer::score()
{
    m_loader->stopPrefetching(); // The plan counts the loader's images or those of a validation,
                                 // not both.
    Validation validation(m_context.dataset, m_description, m_loader->cache(), m_link, m_lost,
                          m_position.step);
    const auto isInterrupted = [this] {
        m_checkpointer.poll();
        return saveIsDue() || m_link.stopRequested();
    };
    while (!validation.isDone()) {
        // The validation stays due, so a resumed run starts with it.
        if (m_link.stopRequested())
            return std::nullopt;
        if (saveIsDue())
            startSave();
        m_enforcer.attempt(m_position.step, "validation", [&] {
            const ModelEma::Applied averaged(m_learner.average());
            validation.advance(m_learner.model(), m_enforcer.plan(), isInterrupted);
        });
    }
    return validation.scores();
}

void Trainer::record(const Scores& scores)
{
    TrainingState next = m_position;
    next.validationDue = false;
    // Rough scores would prefer luck to training, unless the user has asked to go by them.
    const bool isAskedFor = m_settings.patience.value_or(0) > 0;
    const Scores whole =
        Task::of(m_description.task)
            .scoresOfNothing(m_context.dataset.validationImages(), m_context.dataset);
    const bool compares = whole.primary() != notMeasured && (isAskedFor || !whole.areRough()) &&
                          std::exchange(next.bestSize, m_settings.size) == m_settings.size;
    // Of equals the later is kept, since it has trained longer.
    const bool best = !compares || scores.primary() >= next.bestScore;
    if (!compares || scores.primary() > next.bestScore)
        next.validationsSinceBest = 0;
    else if (scores.primary() != notMeasured &&
             schedule().progress(next.samples) > m_settings.warmup &&
             (isAskedFor || next.bestScore > 0))
        ++next.validationsSinceBest;
    if (best)
        next.bestScore = scores.primary();

    // Best goes first: a crash between the two repeats this validation and writes it again.
    if (best && !m_checkpointer.writeBest(next))
        return;
    m_position = next;
    m_link.emit(ValidationEvent{next.step, schedule().epochs(next.samples), scores.metrics, best,
                                scores.areRough()});
    startSave();
}

bool Trainer::weightsAreSound()
{
    if (m_position.skipsInARow < maxSkipsInARow && m_soundStep != m_position.step) {
        m_enforcer.attempt(m_position.step, "checking the weights", [this] {
            if (m_learner.givesFiniteLoss())
                m_soundStep = m_position.step;
        });
    }
    return m_soundStep == m_position.step;
}

void Trainer::startSave()
{
    // During a run of skipped steps, it is not yet known whether the weights are to blame.
    const bool inDoubt =
        m_position.skipsInARow > 0 && m_position.samples < schedule().totalSamples();
    if (m_position == m_checkpointer.latest() || inDoubt || !weightsAreSound())
        return;
    m_sinceSave.restart();
    m_checkpointer.writeLast(m_position);
}

void Trainer::save()
{
    startSave();
    m_checkpointer.finish();
}

bool Trainer::saveIsDue() const
{
    // Waiting for the end of another step must not overshoot the interval.
    return m_position != m_checkpointer.latest() &&
           m_sinceSave.seconds() + m_lastStepSeconds >= m_settings.checkpointSeconds;
}

Error Trainer::divergence() const
{
    return failure(
        std::format("training diverged by step {}, as the loss or its gradient is no longer finite",
                    m_position.step),
        m_context.run.path(),
        std::format("last.safetensors keeps step {}, so start a new run with that file as the "
                    "initial weights (--weights) and a learning rate (--learning-rate) below {:g}",
                    m_checkpointer.latest().step, m_settings.peakLearningRate()));
}

} // namespace headroom
