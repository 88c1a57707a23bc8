#pragma once

#include "engine/neural/device/device.h"

#include <functional>

namespace headroom {

/// The tensor memory that some work took, over what was there before it.
struct MemoryTrace {
    /// The most in use during each operator, in order, but for those of the loss, which depend on
    /// the labels. cuDNN's workspaces are left out.
    std::vector<Bytes> moments;
    Bytes beforeLoss = 0;
    Bytes loss = 0; ///< The most that any head's loss adds to `beforeLoss`.
};

/// Observes `work` through LibTorch's dispatcher. One at a time in a process.
MemoryTrace traceMemory(Device& device, const std::function<void()>& work);

} // namespace headroom
