#pragma once

#include "engine/neural/device/device.h"

#include <functional>

namespace headroom {

/// The tensor memory that some work took, over what was there before it.
struct Reading {
    /// The most in use during each operator, in order. The loss counts as one, because its
    /// operators depend on the labels.
    std::vector<Bytes> moments;
    Bytes beforeLoss = 0;
    Bytes duringLoss = 0;
};

/// Observes `work` through LibTorch's dispatcher. One at a time in a process.
Reading meter(Device& device, const std::function<void()>& work);

} // namespace headroom
