#pragma once

#include "engine/neural/device/hardware.h"

// What must hold on any device. The self-test and gpu-check run these on a real one, and the tests
// on a simulated card. Each returns what it measured, or throws that if it is wrong.
namespace headroom {

std::string checkCap(const Hardware& hardware);
/// Steps at that image size under roomy, tight and least budgets.
std::string checkForecasts(const Hardware& hardware, const Profile& profile, int side);
std::string checkRecovery(const Hardware& hardware, const Profile& profile, int side);
/// The loss falls as it does in fp32.
std::string checkPrecision(const Hardware& hardware, const Subject& subject,
                           const std::string& precision, int side, int steps);

} // namespace headroom
