#pragma once

#include "engine/core/units.h"
#include "engine/options/device_id.h"
#include "engine/options/precision.h"

#include <string>
#include <vector>

namespace headroom {

/// What is kept in the host's memory rather than on the card.
enum class Offload { Off, Average, All };

/// Of the buckets in which parameters travel to offloaded state.
inline constexpr Bytes stagingBytes = 8 * mebibyte;

/// As the `offload` setting spells it.
std::string nameOf(Offload offload);

/// How a run's steps are carried out. No part of it changes the result beyond rounding, but a
/// resumed run keeps its plan, because only the same plan also rounds the same way.
struct Plan {
    DeviceList device{DeviceId::cpu()};
    Precision precision = Precision::Fp32;
    int microBatch = 1;
    bool recompute = false;
    Offload offload = Offload::Off;
    int threads = 1;
    int loaderThreads = 1;
    int loaderDepth = 1; ///< Samples that are made ahead.
    Bytes cache = 0;     ///< For decoded images.
    int headBatch = 1;   ///< The images of a micro-batch that the head and its loss take together.
    bool channelsLast = true;

    // These shorten the time between epochs, with memory that the steps leave over.
    int validationBatch = 1; ///< Images or tiles in a pass.
    int validationDepth = 0; ///< Images that are read ahead.
    /// Checkpoints are copied into the host's memory, and written while training goes on.
    bool backgroundSave = false;

    bool operator==(const Plan&) const = default;
};

/// That copy comes off a card in pieces of this size at most, or of one tensor that is larger.
inline constexpr Bytes snapshotPiece = 8 * mebibyte;

/// Such as "cpu, fp32, micro-batch 2, recomputing".
std::string describe(const Plan& plan);

/// One phrase per difference, such as "threads from 8 to 2".
std::vector<std::string> describeChanges(const Plan& before, const Plan& after);

} // namespace headroom
