#pragma once

#include "engine/allocator/page_pool.h"
#include "engine/neural/device/device.h"

namespace headroom {

/// From the first of these on, the process keeps its CPU tensors in a `PagePool`.
class CpuDevice : public Device {
public:
    /// `images` is the pool of the process's images, if it has one. It shares the limit.
    explicit CpuDevice(PagePool* images = nullptr);
    CpuDevice(const CpuDevice&) = delete;
    CpuDevice& operator=(const CpuDevice&) = delete;
    /// Lifts the limit.
    ~CpuDevice() override;

    torch::Device torchDevice() const override { return torch::kCPU; }

    Bytes used() const override { return residentBytes(); }
    Bytes peak() const override { return peakResidentBytes(); }
    Bytes capacity() const override { return hostMemory().total; }
    Bytes supply() const override { return used() + hostMemory().available; }
    Bytes overhead() const override;
    void setLimit(Bytes limit) override;
    void release() override;

    Bytes tensorBytes() const override { return m_pools.front()->allocated(); }
    Bytes takeTensorPeak() override { return m_pools.front()->takePeak(); }

private:
    std::vector<PagePool*> m_pools; ///< That of the tensors comes first.
};

} // namespace headroom
