#pragma once

#include "engine/neural/device/device.h"

#include <functional>
#include <optional>

namespace headroom {

struct CardHints {
    /// What the driver says is free on a card. Asking must not create a context.
    std::function<std::optional<Bytes>(int index)> freeBytes = [](int) { return std::nullopt; };
    /// The size of a context with all its kernels loaded, if that has been measured.
    std::optional<Bytes> context;
};

/// Throws bad input, with the cause, if this build or this machine cannot compute on that card.
std::shared_ptr<Device> openCard(int index, const CardHints& hints);

/// The version of CUDA that this build uses, or "none".
std::string cudaVersion();

} // namespace headroom
