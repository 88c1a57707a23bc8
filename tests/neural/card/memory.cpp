#include "tests/neural/card/memory.h"

#include <c10/core/CPUAllocator.h>
#include <c10/core/impl/alloc_cpu.h>

#include <cstring>
#include <set>

namespace headroom::test {
namespace {

/// From a heap address to the card's, and back.
void* translated(const void* address)
{
    constexpr std::uintptr_t beyondAnyProcess = std::uintptr_t{1} << 54U;
    const auto number = reinterpret_cast<std::uintptr_t>(address);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): that is the point.
    return address ? reinterpret_cast<void*>(number ^ beyondAnyProcess) : nullptr;
}

class CardAllocator : public c10::Allocator {
public:
    c10::DataPtr allocate(std::size_t size) override
    {
        if (size == 0)
            return {nullptr, simulatedPlace};
        const std::optional<Ledger::Entry> entry = cardLedger().take(static_cast<Bytes>(size));
        TORCH_CHECK_WITH(OutOfMemoryError, entry, "the simulated card is full");
        auto* allocation = new Allocation{c10::alloc_cpu(size), *entry};
        return {translated(allocation->bytes), allocation, free, simulatedPlace};
    }

    void copy_data(void* to, const void* from, std::size_t size) const override
    {
        default_copy_data(translated(to), translated(from), size);
    }

private:
    struct Allocation {
        void* bytes = nullptr;
        Ledger::Entry entry;
    };

    static void free(void* context)
    {
        const std::unique_ptr<Allocation> allocation(static_cast<Allocation*>(context));
        c10::free_cpu(allocation->bytes);
        cardLedger().giveBack(allocation->entry);
    }
};

class PinnedAllocator : public c10::Allocator {
public:
    static PinnedAllocator& instance()
    {
        static auto* const allocator = new PinnedAllocator;
        return *allocator;
    }

    c10::DataPtr allocate(std::size_t size) override
    {
        void* bytes = c10::alloc_cpu(std::max<std::size_t>(size, 1));
        const std::scoped_lock lock(m_mutex);
        m_blocks.insert(bytes);
        return {bytes, bytes, free, torch::kCPU};
    }

    void copy_data(void* to, const void* from, std::size_t size) const override
    {
        default_copy_data(to, from, size);
    }

    bool holds(const void* address)
    {
        const std::scoped_lock lock(m_mutex);
        return m_blocks.contains(address);
    }

private:
    static void free(void* bytes)
    {
        const std::scoped_lock lock(instance().m_mutex);
        instance().m_blocks.erase(bytes);
        c10::free_cpu(bytes);
    }

    std::mutex m_mutex;
    std::set<const void*> m_blocks;
};

} // namespace

// None of these is ever destroyed, because LibTorch holds some tensors until the process ends.

Ledger& cardLedger()
{
    static auto* const ledger = new Ledger;
    return *ledger;
}

c10::Allocator* cardAllocator()
{
    static auto* const allocator = new CardAllocator;
    return allocator;
}

c10::Allocator* pinnedAllocator()
{
    return &PinnedAllocator::instance();
}

bool isPinned(const void* address)
{
    return PinnedAllocator::instance().holds(address);
}

Tensor hostViewOf(const Tensor& onCard)
{
    c10::Storage storage(c10::Storage::use_byte_size_t(), onCard.storage().nbytes(),
                         {translated(onCard.storage().data()), torch::kCPU}, c10::GetCPUAllocator(),
                         /*resizable=*/true);
    Tensor view = at::detail::make_tensor<c10::TensorImpl>(
        std::move(storage), c10::DispatchKeySet(c10::DispatchKey::CPU), onCard.dtype());
    view.unsafeGetTensorImpl()->set_sizes_and_strides(onCard.sizes(), onCard.strides(),
                                                      onCard.storage_offset());
    return view;
}

void adopt(const Tensor& onCard, const Tensor& onHost)
{
    const c10::Storage& source = onHost.storage();
    if (source.nbytes() > 0 && source.data() != translated(onCard.storage().data())) {
        c10::DataPtr bytes = cardAllocator()->allocate(source.nbytes());
        std::memcpy(translated(bytes.get()), source.data(), source.nbytes());
        onCard.storage().set_data_ptr_noswap(std::move(bytes));
        onCard.storage().set_nbytes(source.nbytes());
    }
    if (onCard.sizes() != onHost.sizes() || onCard.strides() != onHost.strides() ||
        onCard.storage_offset() != onHost.storage_offset())
        onCard.unsafeGetTensorImpl()->set_sizes_and_strides(onHost.sizes(), onHost.strides(),
                                                            onHost.storage_offset());
}

} // namespace headroom::test
