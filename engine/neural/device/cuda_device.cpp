#include "engine/neural/device/cuda_device.h"

#include "engine/core/error.h"
#include "engine/neural/device/fault.h"
#include "engine/system/platform.h"

#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/cuda/CUDAFunctions.h>
#include <c10/cuda/CUDAGuard.h>

namespace headroom {
namespace {

namespace allocator = c10::cuda::CUDACachingAllocator;

constexpr auto allPools = static_cast<std::size_t>(c10::CachingAllocator::StatType::AGGREGATE);

/// Other programs can disturb the measurement of a context, which is known to lie between these.
constexpr Bytes leastContext = 128 * mebibyte;
constexpr Bytes mostContext = 1536 * mebibyte;

class CudaDevice : public Device {
public:
    CudaDevice(int index, CardHints hints)
        : m_index(static_cast<c10::DeviceIndex>(index)),
          m_hints(std::move(hints)),
          m_freeAtFirst(m_hints.freeBytes(index))
    {
        // TF32 would round fp32 to ten bits, and trying out algorithms would inflate the peak.
        at::globalContext().setAllowTF32CuDNN(false);
        at::globalContext().setBenchmarkCuDNN(false);
        at::globalContext().setDeterministicCuDNN(true);
        // A few backward passes, such as `grid_sample`'s, have no deterministic kernel.
        at::globalContext().setDeterministicAlgorithms(true, /*warn_only=*/true);
        at::globalContext().setDeterministicFillUninitializedMemory(false);
        C10_CUDA_CHECK(cudaGetDeviceProperties(&m_properties, index));

        // This creates the context, and shows whether the build has kernels for the card.
        const Tensor ones = torch::ones({2, 8, 4, 4}, torch::Device(torch::kCUDA, m_index));
        TORCH_CHECK(torch::conv2d(ones, ones).sum().item<double>() == 4 * 8 * 4 * 4,
                    "it computes a wrong result");
        m_context = m_hints.context.value_or(measureContext());
    }

    torch::Device torchDevice() const override { return {torch::kCUDA, m_index}; }

    std::vector<Precision> reducedPrecisions() const override
    {
        if (m_properties.major >= 8)
            return {Precision::Bf16, Precision::Fp16};
        // Before Volta, fp16 is hardly ever the fastest, but it may be what fits.
        return m_properties.major >= 6 ? std::vector{Precision::Fp16} : std::vector<Precision>();
    }

    Bytes used() const override { return m_context + reserve().current; }
    Bytes peak() const override { return m_context + std::max(m_peakReserve, reserve().peak); }
    Bytes capacity() const override { return static_cast<Bytes>(m_properties.totalGlobalMem); }
    Bytes overhead() const override { return measureContext(); }

    Bytes supply() const override
    {
        const Bytes byCuda = freeByCuda();
        Bytes free = std::min(byCuda, m_hints.freeBytes(m_index).value_or(byCuda));
        // Past this, Windows' driver silently spills into system memory.
        if (const std::optional<VideoMemory> share = videoMemoryOf(m_properties.luid))
            free = std::min(free, share->headroom());
        return used() + free;
    }

    Bytes spilled() const override
    {
        const std::optional<VideoMemory> share = videoMemoryOf(m_properties.luid);
        return share ? share->spilledOf(reserve().current) : 0;
    }

    void setLimit(Bytes limit) override
    {
        const double share = static_cast<double>(limit - m_context) /
                             static_cast<double>(m_properties.totalGlobalMem);
        allocator::setMemoryFraction(std::clamp(share, 0.0, 1.0), m_index);
    }

    void resetPeak() override
    {
        m_peakReserve = 0;
        allocator::resetPeakStats(m_index);
    }

    void release() override { allocator::emptyCache(); }

    Bytes tensorBytes() const override { return requested().current; }

    Bytes takeTensorPeak() override
    {
        const Bytes most = requested().peak;
        m_peakReserve = std::max(m_peakReserve, reserve().peak);
        allocator::resetPeakStats(m_index);
        return most;
    }

    void synchronise() override
    {
        const c10::cuda::CUDAGuard current(m_index);
        c10::cuda::device_synchronize();
    }

private:
    c10::CachingAllocator::Stat reserve() const
    {
        return allocator::getDeviceStats(m_index).reserved_bytes[allPools];
    }
    c10::CachingAllocator::Stat requested() const
    {
        return allocator::getDeviceStats(m_index).requested_bytes[allPools];
    }

    Bytes freeByCuda() const
    {
        const c10::cuda::CUDAGuard current(m_index);
        std::size_t free = 0;
        std::size_t total = 0;
        C10_CUDA_CHECK(cudaMemGetInfo(&free, &total));
        return static_cast<Bytes>(free);
    }

    /// Without the driver's word, all that is not free counts as ours.
    Bytes measureContext() const
    {
        const std::optional<Bytes> freeNow = m_hints.freeBytes(m_index);
        const Bytes taken =
            m_freeAtFirst && freeNow ? *m_freeAtFirst - *freeNow : capacity() - freeByCuda();
        return std::clamp(taken - reserve().current, leastContext, mostContext);
    }

    c10::DeviceIndex m_index;
    CardHints m_hints;
    std::optional<Bytes> m_freeAtFirst;
    cudaDeviceProp m_properties{};
    Bytes m_context = 0;
    Bytes m_peakReserve = 0;
};

} // namespace

std::shared_ptr<Device> openCard(int index, const CardHints& hints)
{
    const auto unusable = [index](const std::string& why, const char* advice) {
        return badInput(std::format("cannot use cuda:{} ({})", index, why), {}, advice);
    };
    int count = 0;
    if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess)
        throw unusable(cudaGetErrorString(status), "install or update NVIDIA's driver");
    if (index >= count)
        throw unusable("there is no such GPU",
                       "the diagnostics list the available devices (headroom doctor)");
    try {
        return std::make_shared<CudaDevice>(index, hints);
    } catch (const c10::Error& error) {
        if (faultOf(error) == Fault::OutOfMemory)
            throw Error(
                Error::Kind::OutOfMemory,
                std::format("too little memory is free on cuda:{} to start", index), {},
                "close other programs that use the GPU, or use the CPU instead (--device cpu)");
        throw unusable(Error::from(error).cause(), "update NVIDIA's driver");
    }
}

std::string cudaVersion()
{
    return std::format("{}.{}", CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
}

} // namespace headroom
