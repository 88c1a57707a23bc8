#pragma once

#include "engine/core/units.h"

#include <functional>
#include <map>
#include <string>

// A `cuda:0` for a LibTorch that was built without CUDA. Autocast, autograd and every `is_cuda()`
// take their CUDA paths, and the operators run on the CPU.
namespace headroom::test {

/// What the host has asked of the card.
struct CardCounts {
    /// Operators that reach the card, and copies that do not wait. Like most profilers' operator
    /// counts, it is a lower bound for the kernels: a sort or a `_foreach` counts once.
    std::int64_t launches = 0;
    /// Times that the host waits: blocking copies, `item`, and results whose size it must know.
    std::int64_t syncs = 0;
    Bytes uploaded = 0;
    Bytes downloaded = 0;
    std::map<std::string, std::int64_t> byOperator;
};

/// The ways in which cards differ.
struct CardTraits {
    /// Of convolutions, in multiply-adds per second, for "fp32", "fp16" or "bf16".
    std::function<double(const std::string& precision, bool channelsLast)> speed =
        [](const std::string& precision, bool channelsLast) {
            return precision == "fp32" ? 3e12 : 6e12 * (channelsLast ? 2 : 1);
        };
    bool fp16GivesNan = false;
    /// Leaves the results of convolutions at zero, for counting large passes quickly.
    bool skipsConvolutions = false;
};

/// Registers the back end, once. Throws `Skipped` in a build that has the real one.
void installCardBackend();
void setCardTraits(CardTraits traits);
/// Since the last call.
CardCounts takeCardCounts();
/// How long all its work so far would take by its traits, with no overlap.
double cardSeconds();

} // namespace headroom::test
