#include "engine/neural/device/cpu_device.h"

#include <c10/core/CPUAllocator.h>

namespace headroom {
namespace {

/// The heap and compiled kernels grow between two allocations from a pool, where nothing checks.
constexpr Bytes unwatchedGrowth = 3 * mebibyte;

PagePool& tensorPool()
{
    // Never destroyed, because LibTorch holds some tensors until the process ends.
    static auto* const pool = new PagePool;
    return *pool;
}

class PoolAllocator : public c10::Allocator {
public:
    c10::DataPtr allocate(std::size_t size) override
    {
        void* block = size > 0 ? tensorPool().allocate(static_cast<Bytes>(size)) : nullptr;
        TORCH_CHECK_WITH(OutOfMemoryError, block || size == 0, "no room for a tensor of ", size,
                         " bytes");
        return {block, block, raw_deleter(), torch::kCPU};
    }

    // oneDNN takes its scratch space through this.
    c10::DeleterFnPtr raw_deleter() const override
    {
        return [](void* block) { tensorPool().free(block); };
    }

    void copy_data(void* to, const void* from, std::size_t size) const override
    {
        default_copy_data(to, from, size);
    }
};

} // namespace

CpuDevice::CpuDevice(PagePool* images) : m_pools{&tensorPool()}
{
    static auto* const allocator = new PoolAllocator;
    c10::SetCPUAllocator(allocator);
    if (images)
        m_pools.push_back(images);
}

CpuDevice::~CpuDevice()
{
    for (PagePool* pool : m_pools)
        pool->setProcessLimit({});
}

Bytes CpuDevice::overhead() const
{
    Bytes rest = used();
    for (const PagePool* pool : m_pools)
        rest -= pool->resident();
    return rest;
}

void CpuDevice::setLimit(Bytes limit)
{
    for (PagePool* pool : m_pools)
        pool->setProcessLimit(limit - unwatchedGrowth);
}

void CpuDevice::release()
{
    for (PagePool* pool : m_pools)
        pool->trim();
}

} // namespace headroom
