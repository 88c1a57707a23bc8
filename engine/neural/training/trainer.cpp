#include "engine/neural/training/trainer.h"

#include "engine/core/system.h"
#include "engine/loader/prefetcher.h"
#include "engine/metrics/coco_scorer.h"
#include "engine/neural/prediction.h"

#include <opencv2/core.hpp>

#include <numeric>

namespace headroom {
namespace {

constexpr int maxSkipsInARow = 10;

std::vector<const Image*> validationImages(const Dataset& dataset)
{
    const std::vector<const Image*> images = dataset.labelledImages(Split::Val);
    return images.empty() ? dataset.labelledImages(Split::Train) : images;
}

} // namespace

Trainer::Trainer(TrainingContext context, Learner& learner, Position position)
    : m_context(std::move(context)),
      m_learner(learner),
      m_schedule(m_context.sampler.schedule()),
      m_position(position),
      m_saved(position),
      m_firstSample(position.samples)
{
}

EndEvent Trainer::run()
{
    const Plan& plan = m_context.plan;
    m_context.emit(StartEvent{m_position.step, m_schedule.totalSteps(), plan.device,
                              plan.microBatch, plan.threads});
    EndEvent end;
    try {
        end.status = loop();
    } catch (const Error&) {
        // Our own errors, such as an image that has gone, arise between steps.
        save();
        throw;
    }
    save();

    end.steps = m_position.step;
    if (m_secondsInSteps > 0)
        end.imagesPerSecond =
            static_cast<double>(m_position.samples - m_firstSample) / m_secondsInSteps;
    end.peakMemory = processMemory().peakResident;
    if (ranOutOfPatience() && m_position.samples < m_schedule.totalSamples())
        end.message = std::format("Ended early: AP has not improved in the last {} validations.",
                                  m_position.validationsSinceBest);
    return end;
}

RunStatus Trainer::loop()
{
    const int batch = m_context.settings.batch;
    Prefetcher loader([this](std::int64_t at) { return m_context.sampler.sampleAt(at); },
                      m_position.samples, m_context.plan.loaderThreads,
                      batch + m_context.plan.loaderThreads);
    while (m_position.validationDue ||
           (m_position.samples < m_schedule.totalSamples() && !ranOutOfPatience())) {
        if (m_context.stopRequested())
            return RunStatus::Stopped;
        if (m_position.validationDue) {
            validate();
        } else {
            m_sinceStepBegan.restart();
            step(loader.take(batch));
            saveIfDue();
        }
    }
    return RunStatus::Finished;
}

bool Trainer::ranOutOfPatience() const
{
    const int patience = m_context.settings.effectivePatience();
    return patience > 0 && m_position.validationsSinceBest >= patience;
}

void Trainer::step(std::span<const Sample> batch)
{
    const Settings& settings = m_context.settings;
    const std::int64_t samples = m_position.samples + std::ssize(batch);
    const double rate = settings.peakLearningRate() *
                        m_schedule.rateFactor(std::midpoint(samples, m_position.samples));
    const Gradient gradient = m_learner.computeGradient(batch, m_context.plan.microBatch);
    if (gradient.isFinite())
        m_learner.commit(gradient, rate, ++m_position.updates);

    const auto validationsBy = [&](std::int64_t at) {
        return m_schedule.epochsDone(at) / settings.validateEvery;
    };
    m_position.validationDue = samples >= m_schedule.totalSamples() ||
                               validationsBy(samples) > validationsBy(m_position.samples);
    m_position.samples = samples;
    m_position.skipsInARow = gradient.isFinite() ? 0 : m_position.skipsInARow + 1;
    ++m_position.step;
    const double seconds = m_sinceStepBegan.seconds();
    m_secondsInSteps += seconds;

    if (gradient.isFinite()) {
        m_context.emit(StepEvent{m_position.step, m_schedule.epochs(samples), gradient.loss,
                                 gradient.losses, rate, gradient.norm, m_context.plan.microBatch,
                                 processMemory().resident, seconds, secondsLeft()});
        return;
    }
    m_context.emit(SkipEvent{m_position.step, std::isfinite(gradient.loss)
                                                  ? "the gradient is not finite"
                                                  : "the loss is not finite"});
    if (m_position.skipsInARow >= maxSkipsInARow)
        throw divergence();
}

void Trainer::validate()
{
    if (!weightsAreSound()) {
        if (m_position.samples >= m_schedule.totalSamples())
            throw divergence();
        m_position.validationDue = false;
        return;
    }

    CocoScorer scorer(m_context.description.classes);
    for (const Image* image : validationImages(m_context.dataset)) {
        // The validation stays due, so a resumed run starts with it.
        if (m_context.stopRequested())
            return;
        saveIfDue();
        const WeightAverage::Applied averaged(m_learner.average());
        scorer.addImage(truthsOf(*image, m_context.dataset),
                        predict(m_learner.model(), readLabelledImage(*image),
                                m_context.description.inputSize, scoringThreshold));
    }
    const Scores scores = scorer.scores();
    record(scores.ap, scores.ap50);
}

void Trainer::record(double ap, double ap50)
{
    Position next = m_position;
    next.validationDue = false;
    // Of equals the later is kept, since it has trained longer.
    const bool best = ap >= next.bestAp;
    if (ap > next.bestAp)
        next.validationsSinceBest = 0;
    else if (ap != notMeasured && m_schedule.progress(next.samples) > m_context.settings.warmup)
        ++next.validationsSinceBest;
    next.bestAp = std::max(ap, next.bestAp);

    // Best goes first: a crash between the two repeats this validation and writes it again.
    if (best)
        writeCheckpoint(m_context.run.bestCheckpoint(), m_context.description, m_learner, next);
    m_position = next;
    m_context.emit(ValidationEvent{next.step, m_schedule.epochs(next.samples), ap, ap50, best});
    save();
}

double Trainer::secondsLeft() const
{
    return m_sinceStart.seconds() / static_cast<double>(m_position.samples - m_firstSample) *
           static_cast<double>(m_schedule.totalSamples() - m_position.samples);
}

bool Trainer::weightsAreSound()
{
    // Noise rather than a sample, so that this also works when the images have gone.
    Sample probe{cv::Mat(2 * inputAlignment, 2 * inputAlignment, CV_8UC3)};
    cv::RNG(1).fill(probe.rgb, cv::RNG::UNIFORM, 0, 256);
    return m_position.skipsInARow < maxSkipsInARow && m_learner.givesFiniteLoss(probe);
}

void Trainer::save()
{
    // During a run of skipped steps, it is not yet known whether the weights are to blame.
    const bool inDoubt =
        m_position.skipsInARow > 0 && m_position.samples < m_schedule.totalSamples();
    if (m_position == m_saved || inDoubt || !weightsAreSound())
        return;
    m_sinceSave.restart();
    writeCheckpoint(m_context.run.lastCheckpoint(), m_context.description, m_learner, m_position);
    m_saved = m_position;
    m_context.emit(CheckpointEvent{m_position.step});
}

void Trainer::saveIfDue()
{
    // Waiting for the end of another step must not overshoot the interval.
    if (m_sinceSave.seconds() + m_sinceStepBegan.seconds() >= m_context.settings.checkpointSeconds)
        save();
}

Error Trainer::divergence() const
{
    return failure(
        std::format("training diverged by step {}, as the loss or its gradient is no longer finite",
                    m_position.step),
        m_context.run.path(),
        std::format("last.safetensors keeps step {}, from which a new run can start with --weights "
                    "and a --learning-rate below {:g}",
                    m_saved.step, m_context.settings.peakLearningRate()));
}

} // namespace headroom
