#include "tests/neural/card/backend.h"

#include "tests/neural/card/kernels.h"
#include "tests/neural/card/memory.h"

#include <ATen/EmptyTensor.h>
#include <ATen/detail/CUDAHooksInterface.h>
#include <c10/core/impl/DeviceGuardImplInterface.h>
#include <torch/library.h>

#include <set>

namespace headroom::test {
namespace {

/// One device, whose streams are all the same as it works synchronously.
struct Guard : c10::impl::NoOpDeviceGuardImpl<c10::kCUDA> {
    static c10::Stream stream() { return c10::Stream(c10::Stream::DEFAULT, simulatedPlace); }

    c10::Device exchangeDevice(c10::Device /*device*/) const override { return simulatedPlace; }
    c10::Device getDevice() const override { return simulatedPlace; }
    c10::Stream getStream(c10::Device /*device*/) const noexcept override { return stream(); }
    c10::Stream getDefaultStream(c10::Device /*device*/) const override { return stream(); }
    c10::Stream exchangeStream(c10::Stream /*other*/) const noexcept override { return stream(); }
    c10::Stream getStreamFromGlobalPool(c10::Device /*device*/, bool /*urgent*/) const override
    {
        return stream();
    }
    void record(void** /*event*/, const c10::Stream& /*stream*/, c10::DeviceIndex /*device*/,
                c10::EventFlag /*flag*/) const override
    {
    }
    void block(void* /*event*/, const c10::Stream& /*stream*/) const override {}
};

struct Hooks : at::CUDAHooksInterface {
    void init() const override {}
    bool isBuilt() const override { return true; }
    bool hasPrimaryContext(c10::DeviceIndex /*device*/) const override { return true; }
    bool isPinnedPtr(const void* address) const override { return isPinned(address); }
    c10::Allocator* getPinnedMemoryAllocator() const override { return pinnedAllocator(); }
};

// LibTorch looks both up once, so they must be there before any tensor is.
const Guard guard;
const c10::impl::DeviceGuardImplRegistrar guardRegistrar(c10::kCUDA, &guard);
const at::RegistererCUDAHooksRegistry
    hooksRegistrar("CUDAHooks", at::CUDAHooksRegistry(),
                   [](at::CUDAHooksArgs /*none*/) -> std::unique_ptr<at::CUDAHooksInterface> {
                       return std::make_unique<Hooks>();
                   });

Tensor empty(c10::IntArrayRef sizes, std::optional<torch::Dtype> type,
             std::optional<at::Layout> /*layout*/, std::optional<at::Device> /*device*/,
             std::optional<bool> /*pinned*/, std::optional<at::MemoryFormat> format)
{
    return at::detail::empty_generic(sizes, cardAllocator(),
                                     c10::DispatchKeySet(c10::DispatchKey::CUDA),
                                     c10::dtype_or_default(type), format);
}

Tensor emptyStrided(c10::IntArrayRef sizes, c10::IntArrayRef strides,
                    std::optional<torch::Dtype> type, std::optional<at::Layout> /*layout*/,
                    std::optional<at::Device> /*device*/, std::optional<bool> /*pinned*/)
{
    return at::detail::empty_strided_generic(sizes, strides, cardAllocator(),
                                             c10::DispatchKeySet(c10::DispatchKey::CUDA),
                                             c10::dtype_or_default(type));
}

/// These touch no data.
void runView(const c10::OperatorHandle& handle, torch::jit::Stack* stack)
{
    handle.callBoxedForDispatchKey(c10::DispatchKey::CPU, *stack);
}

bool hasCudaKernel(const c10::OperatorHandle& handle, const std::string& name)
{
    return handle.hasSchema() && (handle.hasKernelForDispatchKey(c10::DispatchKey::CPU) ||
                                  name == "copy_" || name == "convolution" ||
                                  name == "convolution_backward" || name.starts_with("_foreach_"));
}

torch::Library* registerKernels()
{
    auto* library = new torch::Library(torch::Library::IMPL, "aten", c10::DispatchKey::CUDA,
                                       __FILE__, __LINE__);
    library->impl("empty.memory_format", empty);
    library->impl("empty_strided", emptyStrided);
    const std::set<std::string> views{"as_strided", "view", "_reshape_alias", "unfold", "set_"};
    c10::Dispatcher& dispatcher = c10::Dispatcher::singleton();
    for (const c10::OperatorName& full : dispatcher.getAllOpNames()) {
        const std::string name = full.name.substr(full.name.find("::") + 2);
        if (!full.name.starts_with("aten::") || name == "empty" || name == "empty_strided" ||
            !hasCudaKernel(*dispatcher.findOp(full), name))
            continue;
        library->impl((name + (full.overload_name.empty() ? "" : "." + full.overload_name)).c_str(),
                      views.contains(name)
                          ? torch::CppFunction::makeFromBoxedFunction<&runView>()
                          : torch::CppFunction::makeFromBoxedFunction<&runOnHost>());
    }
    return library;
}

} // namespace

void installCardBackend()
{
    [[maybe_unused]] static const torch::Library* const library = registerKernels();
}

} // namespace headroom::test
