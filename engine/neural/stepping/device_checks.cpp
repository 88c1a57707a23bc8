#include "engine/neural/stepping/device_checks.h"

#include "engine/core/phrases.h"
#include "engine/neural/device/fault.h"
#include "engine/neural/stepping/budget_keeper.h"
#include "engine/neural/stepping/learner.h"
#include "engine/neural/stepping/probe.h"
#include "engine/neural/stepping/synthetic.h"

namespace headroom {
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
    std::vector<Tensor> parts;
    for (const auto& [name, tensor] : job.learner.model().trainable())
        parts.push_back(tensor.grad().flatten());
    const Tensor gradient = torch::cat(parts);
    return job.hardware.devices.front()->zerosOnHost(gradient).copy_(gradient);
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
                        torch::dtype(torch::kByte).device(hardware.devices.front()->place()));
}

} // namespace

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
    const Planner roomy = plannerFor(profile, side);
    const Bytes least = roomy.forecast(roomy.smallest()).need.device;
    const Bytes most = roomy.forecast(roomy.fastestWithin(hardware.supply()).value()).need.device;
    std::vector<std::string> measured;
    for (const Bytes budget : {2 * most, (least + most) / 2, least}) {
        hardware.release();
        Job job(hardware, profile, side, budget);
        for (int step = 1; step <= 2; ++step) {
            job.computeGradient();
            job.learner.commit(job.gradient, 1e-4, step);
        }
        const Bytes predicted = job.keeper.forecast().peak.device;
        const double ratio = static_cast<double>(predicted) / static_cast<double>(hardware.used());
        measured.push_back(
            judged(job.recoveries == 0 && hardware.used() <= budget && std::abs(ratio - 1) < 0.15,
                   std::format("{} forecast for {} used of {} ({})", formatBytes(predicted),
                               formatBytes(hardware.used()), formatBytes(budget),
                               describe(job.keeper.plan()))));
    }
    return join(measured, "; ");
}

std::string checkRecovery(const Hardware& hardware, const Profile& profile, int side)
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
    const auto error = ((gradientOnHost(job) - expected).norm() / expected.norm()).item<double>();
    const double tolerance = profile.precision == "fp32" ? 1e-4 : 0.1;
    return judged(job.recoveries > 0 && error < tolerance,
                  std::format("went on with {}, and the gradient is within {:.1e}",
                              describe(job.keeper.plan()), error));
}

std::string checkPrecision(const Hardware& hardware, const Subject& subject,
                           const std::string& precision, int side, int steps)
{
    const Batch batch = syntheticBatch({side, side}, batchSize, objects);
    const auto fallOfLoss = [&](const std::string& name) {
        Learner learner(std::bind_front(buildSubject, subject), hardware, {});
        learner.setOffload(Offload::Off);
        const Plan plan{.precision = name, .microBatch = batchSize};
        const double first = learner.computeGradient(batch, plan).loss;
        Gradient gradient;
        for (int step = 1; step <= steps; ++step) {
            gradient = learner.computeGradient(batch, plan);
            judged(gradient.isFinite(), "a gradient in " + name + " is not finite");
            learner.commit(gradient, 1e-3, step);
        }
        return first - gradient.loss;
    };
    const double exact = fallOfLoss("fp32");
    const double reduced = fallOfLoss(precision);
    return judged(exact > 0 && std::abs(reduced / exact - 1) < 0.2,
                  std::format("the loss fell by {:.3f} in {} and by {:.3f} in fp32", reduced,
                              precision, exact));
}

} // namespace headroom
