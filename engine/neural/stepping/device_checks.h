#pragma once

#include "engine/neural/device/hardware.h"

// What must hold on any device. The self-test and gpu-check run these on a real one, and the tests
// on a simulated card. Each returns what it measured, or throws that if it is wrong.
namespace headroom {

/// Synthetic images to train on, and a budget.
struct SyntheticJob {
    int side = 0;
    int batch = 8;
    std::optional<Bytes> budget;
};

struct StepMeasurement {
    Plan plan;
    Bytes forecast = 0;
    Bytes used = 0; ///< At the end, with what the allocator keeps.
    Bytes peak = 0; ///< On a card, of these steps alone.
    int recoveries = 0;
    double imagesPerSecond = 0; ///< From the second step on.
};

/// Takes two steps or more under the planner's plan. It judges nothing.
StepMeasurement measureSteps(const Hardware& hardware, const Profile& profile,
                             const SyntheticJob& job, int steps);

std::string checkCap(const Hardware& hardware);
/// Steps at that image size under roomy, tight and least budgets.
std::string checkForecasts(const Hardware& hardware, const Profile& profile, int side);
std::string checkRecovery(const Hardware& hardware, const Profile& profile, int side);
/// The loss falls as it does in fp32.
std::string checkPrecision(const Hardware& hardware, const ProbeConfig& config, Precision precision,
                           int side, int steps);

} // namespace headroom
