#pragma once

#include "engine/planning/plan.h"
#include "engine/planning/profile.h"
#include "engine/planning/workload.h"

namespace headroom {

/// What is on the device at the peak.
struct MemoryParts {
    Bytes runtime = 0; ///< The program on the CPU, or the driver's context on a card.
    Bytes weights = 0;
    Bytes gradients = 0;
    Bytes optimiser = 0;   ///< Its state, and the averaged weights.
    Bytes activations = 0; ///< Kept for the backward pass.
    Bytes loss = 0;
    Bytes workspace = 0; ///< Temporaries, a checkpoint's copy, and a card's fragmentation.
    Bytes loader = 0;    ///< Images and labels. On a card, none.

    std::vector<std::pair<std::string, Bytes>> named() const;
    Bytes total() const;
};

/// Bytes on each device of a run, and on the host. On the CPU the two are the same.
struct Memory {
    Bytes device = 0;
    Bytes host = 0;

    bool holds(const Memory& other) const { return device >= other.device && host >= other.host; }
};

struct Forecast {
    MemoryParts parts;
    Memory peak;
    Memory need; ///< The peak, and a margin for the forecast's error.
    double passSeconds = 0;
    double stepSeconds = 0;
    double seconds = 0; ///< Of the whole run, if it does not end early.
};

/// For the worst batch of the workload, a validation and a save.
Forecast forecastOf(const Plan& plan, const Profile& profile, const Workload& work,
                    const Settings& settings);

} // namespace headroom
