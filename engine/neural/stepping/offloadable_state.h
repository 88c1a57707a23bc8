#pragma once

#include "engine/neural/device/device.h"

namespace headroom {

/// Tensors that accompany parameters, such as their momentum, and that can be kept off the card.
class OffloadableState {
public:
    /// Zeros in the shapes of `parameters`. On a card they start offloaded, which always fits.
    OffloadableState(const NamedTensors& parameters, const Device& device);

    const NamedTensors& tensors() const { return m_tensors; }
    bool isOffloaded() const { return m_offloaded; }
    /// Moves all of them or, if it throws, none. Without a card it does nothing.
    void setOffloaded(bool offloaded);

private:
    torch::Device m_device;
    NamedTensors m_tensors;
    bool m_offloaded;
};

} // namespace headroom
