#include "tests/neural/simulated_card.h"

#include <c10/core/CPUAllocator.h>
#include <c10/core/impl/alloc_cpu.h>

#include <list>

namespace headroom::test {
namespace {

Bytes roundedUp(Bytes size, Bytes unit)
{
    return (size + unit - 1) / unit * unit;
}

struct Block {
    int segment = 0;
    bool small = false;
    Bytes size = 0;
    Bytes requested = 0; ///< 0 for a free block.
};

/// Only the books are CUDA's. The bytes come from the heap.
class Ledger : public c10::Allocator {
public:
    static Ledger& instance()
    {
        static auto* const ledger = new Ledger;
        return *ledger;
    }

    c10::DataPtr allocate(std::size_t size) override
    {
        const std::scoped_lock lock(m_mutex);
        void* data = nullptr;
        if (size > 0) {
            const Blocks::iterator block = take(static_cast<Bytes>(size));
            data = c10::alloc_cpu(size);
            m_taken[data] = block;
        }
        return {data, data, raw_deleter(), torch::kCPU};
    }

    c10::DeleterFnPtr raw_deleter() const override
    {
        return [](void* data) { instance().free(data); };
    }

    void copy_data(void* to, const void* from, std::size_t size) const override
    {
        default_copy_data(to, from, size);
    }

    void releaseFreeSegments()
    {
        for (auto block = m_blocks.begin(); block != m_blocks.end();) {
            const bool whole = block->requested == 0 &&
                               std::ranges::count(m_blocks, block->segment, &Block::segment) == 1;
            books.reserved -= whole ? block->size : 0;
            block = whole ? m_blocks.erase(block) : std::next(block);
        }
    }

    struct {
        Bytes total = 0;
        Bytes limit = 0;
        Bytes foreign = 0;
        Bytes reserved = 0;
        Bytes mostReserved = 0;
        Bytes requested = 0;
        Bytes mostRequested = 0;
    } books;

private:
    using Blocks = std::list<Block>;

    Blocks::iterator take(Bytes requested)
    {
        const Bytes size = roundedUp(requested, 512);
        const bool small = size <= mebibyte;
        auto best = m_blocks.end();
        for (auto block = m_blocks.begin(); block != m_blocks.end(); ++block) {
            if (block->requested == 0 && block->small == small && block->size >= size &&
                (best == m_blocks.end() || block->size < best->size))
                best = block;
        }
        if (best == m_blocks.end())
            best = reserve(size, small);
        if (const Bytes rest = best->size - size; rest > (small ? 0 : mebibyte)) {
            m_blocks.insert(std::next(best), {best->segment, small, rest});
            best->size = size;
        }
        best->requested = requested;
        books.mostRequested = std::max(books.mostRequested, books.requested += requested);
        return best;
    }

    Blocks::iterator reserve(Bytes size, bool small)
    {
        const Bytes segment =
            !small && size < 10 * mebibyte ? 20 * mebibyte : roundedUp(size, 2 * mebibyte);
        const Bytes room =
            std::min(books.limit, books.total - books.foreign) - SimulatedCard::context;
        if (books.reserved + segment > room)
            releaseFreeSegments();
        TORCH_CHECK_WITH(OutOfMemoryError, books.reserved + segment <= room,
                         "the simulated card is full");
        books.mostReserved = std::max(books.mostReserved, books.reserved += segment);
        return m_blocks.insert(m_blocks.end(), {++m_segments, small, segment});
    }

    void free(void* data)
    {
        if (!data)
            return;
        const std::scoped_lock lock(m_mutex);
        auto block = m_taken.extract(data).mapped();
        c10::free_cpu(data);
        books.requested -= std::exchange(block->requested, 0);
        const auto absorb = [&](Blocks::iterator other) {
            if (other->segment == block->segment && other->requested == 0) {
                block->size += other->size;
                m_blocks.erase(other);
            }
        };
        if (block != m_blocks.begin())
            absorb(std::prev(block));
        if (std::next(block) != m_blocks.end())
            absorb(std::next(block));
    }

    std::mutex m_mutex; ///< Some kernels allocate on each of their threads.
    Blocks m_blocks;    ///< In the order of their addresses.
    std::map<void*, Blocks::iterator> m_taken;
    int m_segments = 0;
};

auto& books()
{
    return Ledger::instance().books;
}

} // namespace

SimulatedCard::SimulatedCard(Bytes total) : m_hostAllocator(c10::GetCPUAllocator())
{
    Ledger::instance().releaseFreeSegments();
    books() = {.total = total,
               .limit = total,
               .reserved = books().reserved,
               .requested = books().requested};
    c10::SetCPUAllocator(&Ledger::instance());
}

SimulatedCard::~SimulatedCard()
{
    c10::SetCPUAllocator(m_hostAllocator);
}

void SimulatedCard::setForeignBytes(Bytes bytes)
{
    books().foreign = bytes;
}

Bytes SimulatedCard::used() const
{
    return context + books().reserved;
}

Bytes SimulatedCard::peak() const
{
    return context + books().mostReserved;
}

Bytes SimulatedCard::capacity() const
{
    return books().total;
}

Bytes SimulatedCard::supply() const
{
    return books().total - books().foreign;
}

void SimulatedCard::setLimit(Bytes limit)
{
    books().limit = limit;
}

void SimulatedCard::release()
{
    Ledger::instance().releaseFreeSegments();
}

Bytes SimulatedCard::tensorBytes() const
{
    return books().requested;
}

Bytes SimulatedCard::takeTensorPeak()
{
    return std::exchange(books().mostRequested, books().requested);
}

Tensor SimulatedCard::zerosOnHost(const Tensor& like) const
{
    const c10::Storage storage(c10::Storage::use_byte_size_t(), like.nbytes(), m_hostAllocator);
    return torch::empty({0}, like.options()).set_(storage, 0, like.sizes(), like.strides()).zero_();
}

} // namespace headroom::test
