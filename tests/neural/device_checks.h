#pragma once

#include "engine/neural/device/hardware.h"

// What must hold on any card. gpu-check runs these on a real one, and the tests on a simulated one.
// They need no library but LibTorch, print what they measure, and throw if it is wrong.
namespace headroom::test {

void checkCap(const Hardware& hardware);
/// Steps at that image size under roomy, tight and least budgets.
void checkForecasts(const Hardware& hardware, const Profile& profile, int side);
void checkRecovery(const Hardware& hardware, const Profile& profile, int side);
/// The loss falls as it does in fp32.
void checkPrecision(const Hardware& hardware, const Subject& subject, const std::string& precision,
                    int side, int steps);

} // namespace headroom::test
