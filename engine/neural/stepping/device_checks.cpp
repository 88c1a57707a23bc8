#include "engine/neural/stepping/device_checks.h"

#include "engine/neural/device/fault.h"
#include "engine/neural/stepping/budget_enforcer.h"
#include "engine/neural/stepping/compute_mode.h"
#include "engine/neural/stepping/learner.h"
#include "engine/neural/stepping/probe.h"
#include "engine/neural/stepping/synthetic.h"
#include "engine/text/phrases.h"

namespace headroom {
namespace {

constexpr int batchSize = SyntheticJob().batch;

Planner plannerFor(const Profile& profile, const SyntheticJob& job)
{
    const Size canvas{job.side, job.side};
    return {profile,
            {.canvas = canvas,
             .maxObjects = typicalObjects,
             .validation = {.mostPixels = canvas.pixels()}},
            {.batch = job.batch, .memory = job.budget}};
}

/// A learner that steps on one synthetic batch under a budget.
struct Stepper {
    Stepper(const Hardware& on, const Profile& profile, const SyntheticJob& job)
        : hardware(on),
          batch(syntheticBatch({job.side, job.side}, job.batch, typicalObjects)),
          learner([&] { return withMemoryFormat(buildProbeModel(profile.config), profile.mode()); },
                  hardware, {}),
          enforcer(
              {plannerFor(profile, job), hardware.supply()}, hardware,
              [this](const Plan& plan) { learner.setOffload(plan.offload); },
              [this](const Event&) { ++recoveries; })
    {
    }

    ~Stepper() { hardware.setLimit(hardware.supply()); }

    void computeGradient(bool loadsAhead = false)
    {
        enforcer.attempt(1, "the step", [&] {
            gradient =
                learner.computeGradient(batch, enforcer.plan(), loadsAhead ? &batch : nullptr);
        });
    }

    const Hardware& hardware;
    Batch batch;
    Learner learner;
    BudgetEnforcer enforcer;
    Gradient gradient;
    int recoveries = 0;
};

Tensor gradientOnHost(Stepper& job)
{
    std::vector<Tensor> parts;
    for (const auto& [name, tensor] : job.learner.model().trainable())
        parts.push_back(tensor.grad().cpu().flatten());
    return torch::cat(parts);
}

std::string judged(bool holds, std::string measured)
{
    if (!holds)
        throw failure(measured);
    return measured;
}

Tensor block(const Hardware& hardware, Bytes size)
{
    return torch::empty({size},
                        torch::dtype(torch::kByte).device(hardware.devices.front()->torchDevice()));
}

} // namespace

StepMeasurement measureSteps(const Hardware& hardware, const Profile& profile,
                             const SyntheticJob& job, int steps)
{
    Device& device = *hardware.devices.front();
    hardware.release();
    device.resetPeak();
    Stepper running(hardware, profile, job);
    Stopwatch stopwatch;
    for (int step = 1; step <= steps; ++step) {
        running.computeGradient(/*loadsAhead=*/true);
        running.learner.commit(running.gradient, 1e-4, step);
        if (step == 1 || step == steps)
            device.synchronise();
        if (step == 1)
            stopwatch.restart();
    }
    return {running.enforcer.plan(), running.enforcer.forecast().peak.device,
            hardware.used(),         hardware.peak(),
            running.recoveries,      job.batch * (steps - 1) / stopwatch.seconds()};
}

std::string checkCap(const Hardware& hardware)
{
    Device& device = *hardware.devices.front();
    device.release();
    const Bytes limit = device.used() + 100 * mebibyte;
    device.setLimit(limit);
    std::vector<Tensor> held;
    Fault fault = Fault::Other;
    try {
        while (held.size() < 10)
            held.push_back(block(hardware, 30 * mebibyte));
    } catch (const std::exception& exception) {
        fault = faultOf(exception);
    }
    const Bytes used = device.used();
    device.setLimit(device.supply());
    return judged(fault == Fault::OutOfMemory && held.size() == 3 && used <= limit,
                  std::format("{} blocks of 30 MiB fit under a cap of 100 MiB", held.size()));
}

std::string checkForecasts(const Hardware& hardware, const Profile& profile, int side)
{
    const Planner roomy = plannerFor(profile, {side});
    const Bytes least = roomy.forecast(roomy.smallest()).need.device;
    const Bytes most = roomy.forecast(roomy.fastestWithin(hardware.supply()).value()).need.device;
    std::vector<std::string> measured;
    for (const Bytes budget : {2 * most, (least + most) / 2, least}) {
        const StepMeasurement trial =
            measureSteps(hardware, profile, {.side = side, .budget = budget}, 2);
        const double ratio = static_cast<double>(trial.forecast) / static_cast<double>(trial.used);
        measured.push_back(
            judged(trial.recoveries == 0 && trial.used <= budget && std::abs(ratio - 1) < 0.15,
                   std::format("forecast {} and used {} of a budget of {} ({})",
                               formatBytes(trial.forecast), formatBytes(trial.used),
                               formatBytes(budget), describe(trial.plan))));
    }
    return join(measured, "; ");
}

std::string checkRecovery(const Hardware& hardware, const Profile& profile, int side)
{
    const Planner roomy = plannerFor(profile, {side});
    const Forecast fastest = roomy.forecast(roomy.fastestWithin(hardware.supply()).value());
    Stepper job(hardware, profile, {.side = side, .budget = fastest.need.device});
    job.computeGradient();
    const Tensor expected = gradientOnHost(job);

    // The plan knows nothing of this block, so its next step runs into the cap.
    hardware.release();
    const Tensor intruder =
        block(hardware, fastest.need.device - hardware.used() - fastest.parts.activations * 3 / 4);
    job.computeGradient();
    hardware.setLimit(hardware.supply());
    const auto error = ((gradientOnHost(job) - expected).norm() / expected.norm()).item<double>();
    const double tolerance = profile.mode().precision == Precision::Fp32 ? 1e-4 : 0.1;
    return judged(
        job.recoveries > 0 && error < tolerance,
        std::format("recovered and continued with {}, and the gradient's relative error is {:.1e}",
                    describe(job.enforcer.plan()), error));
}

std::string checkPrecision(const Hardware& hardware, const ProbeConfig& config, Precision precision,
                           int side, int steps)
{
    const Batch batch = syntheticBatch({side, side}, batchSize, typicalObjects);
    const auto fallOfLoss = [&](Precision name) {
        Learner learner(std::bind_front(buildProbeModel, config), hardware, {});
        learner.setOffload(Offload::Off);
        const Plan plan{.precision = name,
                        .microBatch = batchSize,
                        .headBatch = hardware.devices.front()->isCard() ? batchSize : 1};
        const double first = learner.computeGradient(batch, plan).loss;
        Gradient gradient;
        for (int step = 1; step <= steps; ++step) {
            gradient = learner.computeGradient(batch, plan);
            judged(gradient.isFinite(), "a gradient in " + nameOf(name) + " is not finite");
            learner.commit(gradient, 1e-3, step);
        }
        return first - gradient.loss;
    };
    const double exact = fallOfLoss(Precision::Fp32);
    const double reduced = fallOfLoss(precision);
    return judged(exact > 0 && std::abs(reduced / exact - 1) < 0.2,
                  std::format("the loss fell by {:.3f} in {} and by {:.3f} in fp32", reduced,
                              nameOf(precision), exact));
}

} // namespace headroom
