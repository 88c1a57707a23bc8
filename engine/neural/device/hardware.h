#pragma once

#include "engine/allocator/page_pool.h"
#include "engine/neural/device/cuda_device.h"
#include "engine/planning/forecast.h"

namespace headroom {

/// The devices that share a run's steps, and the host that feeds them. On the CPU, all are one.
struct Hardware {
    std::shared_ptr<Device> host;
    std::vector<std::shared_ptr<Device>> devices;
    /// How long an answer of `supply` serves a run. Asking a card goes through its driver.
    double secondsBetweenPolls = 0.25;

    /// See `CpuDevice` for `images`.
    static Hardware open(const DeviceList& ids, PagePool* images = nullptr,
                         const CardHints& hints = {});

    /// Of the device that has least.
    Memory supply() const;
    /// Of the device that has used most.
    Bytes used() const;
    Bytes peak() const;

    void setLimit(Memory limit) const;
    void release() const;
};

} // namespace headroom
