#include "tests/neural/device_checks.h"

#include "engine/core/stopwatch.h"
#include "engine/neural/device/fault.h"
#include "engine/neural/stepping/budget_keeper.h"
#include "engine/neural/stepping/learner.h"
#include "engine/neural/stepping/probe.h"
#include "engine/neural/stepping/synthetic.h"
#include "tests/neural/cases.h"
#include "tests/neural/tensors.h"

#include <iostream>

namespace headroom::test {
namespace {

constexpr int batchSize = 8;
constexpr int objects = 20;

Planner plannerFor(const Profile& profile, int side, std::optional<Bytes> budget = {})
{
    const Size canvas{side, side};
    return {
        profile,
        {.canvas = canvas, .mostObjects = objects, .validation = {.mostPixels = canvas.pixels()}},
        {.batch = batchSize, .memory = budget}};
}

/// A learner that steps on one synthetic batch under a budget.
struct Job {
    Job(const Hardware& on, const Profile& profile, int side, std::optional<Bytes> budget)
        : hardware(on),
          batch(syntheticBatch({side, side}, batchSize, objects)),
          learner(std::bind_front(buildSubject, profile.subject), hardware, {}),
          keeper(
              {plannerFor(profile, side, budget), hardware.supply()}, hardware,
              [this](const Plan& plan) { learner.setOffload(plan.offload); },
              [this](const Event&) { ++recoveries; })
    {
    }

    ~Job() { hardware.setLimit(hardware.supply()); }

    void computeGradient()
    {
        keeper.attempt(1, "the step",
                       [this] { gradient = learner.computeGradient(batch, keeper.plan()); });
    }

    const Hardware& hardware;
    Batch batch;
    Learner learner;
    BudgetKeeper keeper;
    Gradient gradient;
    int recoveries = 0;
};

Tensor gradientOnHost(Job& job)
{
    const Tensor gradient = gradientOf(job.learner.model());
    return job.hardware.devices.front()->zerosOnHost(gradient).copy_(gradient);
}

Tensor block(const Hardware& hardware, Bytes size)
{
    return torch::empty({size},
                        torch::dtype(torch::kByte).device(hardware.devices.front()->place()));
}

} // namespace

void checkCap(const Hardware& hardware)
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
    std::cout << std::format("cap: {} blocks of 30 MiB fit into 100 MiB\n", held.size());
    expect(fault == Fault::OutOfMemory && held.size() == 3 && used <= limit);
}

void checkForecasts(const Hardware& hardware, const Profile& profile, int side)
{
    const Planner roomy = plannerFor(profile, side);
    const Bytes least = roomy.forecast(roomy.smallest()).need.device;
    const Bytes most = roomy.forecast(roomy.fastestWithin(hardware.supply()).value()).need.device;
    for (const Bytes budget : {2 * most, (least + most) / 2, least}) {
        hardware.release();
        Job job(hardware, profile, side, budget);
        for (int step = 1; step <= 2; ++step) {
            job.computeGradient();
            job.learner.commit(job.gradient, 1e-4, step);
        }
        const Bytes predicted = job.keeper.forecast().peak.device;
        std::cout << std::format("forecast: {} for {} used of {} ({})\n", formatBytes(predicted),
                                 formatBytes(hardware.used()), formatBytes(budget),
                                 describe(job.keeper.plan()));
        expect(job.recoveries == 0 && hardware.used() <= budget);
        expectBelow(
            std::abs(static_cast<double>(predicted) / static_cast<double>(hardware.used()) - 1),
            0.15);
    }
}

void checkRecovery(const Hardware& hardware, const Profile& profile, int side)
{
    const Planner roomy = plannerFor(profile, side);
    const Forecast fastest = roomy.forecast(roomy.fastestWithin(hardware.supply()).value());
    Job job(hardware, profile, side, fastest.need.device);
    job.computeGradient();
    const Tensor expected = gradientOnHost(job);

    // The plan knows nothing of this block, so its next step runs into the cap.
    hardware.release();
    const Tensor intruder =
        block(hardware, fastest.need.device - hardware.used() - fastest.parts.activations * 3 / 4);
    job.computeGradient();
    hardware.setLimit(hardware.supply());
    const double error = relativeError(gradientOnHost(job), expected);
    std::cout << std::format("recovery: {} retries to {}; gradient within {:.1e}\n", job.recoveries,
                             describe(job.keeper.plan()), error);
    expect(job.recoveries > 0);
    expectBelow(error, 1e-4);
}

void checkPrecision(const Hardware& hardware, const Subject& subject, const std::string& precision,
                    int side, int steps)
{
    const Batch batch = syntheticBatch({side, side}, batchSize, objects);
    const auto fallOfLoss = [&](const std::string& name) {
        Learner learner(std::bind_front(buildSubject, subject), hardware, {});
        learner.setOffload(Offload::Off);
        const Plan plan{.precision = name, .microBatch = batchSize};
        const double first = learner.computeGradient(batch, plan).loss;
        Gradient gradient;
        const Stopwatch stopwatch;
        for (int step = 1; step <= steps; ++step) {
            gradient = learner.computeGradient(batch, plan);
            expect(gradient.isFinite(), name);
            learner.commit(gradient, 1e-3, step);
        }
        std::cout << std::format("{}: loss from {:.3f} to {:.3f}, {:.0f} images/s\n", name, first,
                                 gradient.loss, steps * batchSize / stopwatch.seconds());
        return first - gradient.loss;
    };
    const double exact = fallOfLoss("fp32");
    expect(exact > 0);
    expectBelow(std::abs(fallOfLoss(precision) / exact - 1), 0.2);
}

} // namespace headroom::test
