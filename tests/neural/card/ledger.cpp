#include "tests/neural/card/ledger.h"

#include <algorithm>
#include <utility>

namespace headroom::test {
namespace {

Bytes roundedUp(Bytes size, Bytes unit)
{
    return (size + unit - 1) / unit * unit;
}

} // namespace

std::optional<Ledger::Entry> Ledger::take(Bytes requested)
{
    const std::scoped_lock lock(m_mutex);
    const Bytes size = roundedUp(requested, 512);
    const bool small = size <= mebibyte;
    std::optional<Entry> best;
    for (auto block = m_blocks.begin(); block != m_blocks.end(); ++block) {
        if (block->requested == 0 && block->small == small && block->size >= size &&
            (!best || block->size < (*best)->size))
            best = block;
    }
    if (!best)
        best = reserve(size, small);
    if (!best)
        return std::nullopt;

    Block& block = **best;
    if (const Bytes rest = block.size - size; rest > (small ? 0 : mebibyte)) {
        m_blocks.insert(std::next(*best), {block.segment, small, rest});
        block.size = size;
    }
    block.requested = requested;
    m_books.mostRequested = std::max(m_books.mostRequested, m_books.requested += requested);
    return best;
}

std::optional<Ledger::Entry> Ledger::reserve(Bytes size, bool small)
{
    const Bytes segment =
        !small && size < 10 * mebibyte ? 20 * mebibyte : roundedUp(size, 2 * mebibyte);
    if (m_books.reserved + segment > m_room)
        releaseFreeSegments();
    if (m_books.reserved + segment > m_room)
        return std::nullopt;
    m_books.mostReserved = std::max(m_books.mostReserved, m_books.reserved += segment);
    return m_blocks.insert(m_blocks.end(), {++m_segments, small, segment});
}

void Ledger::giveBack(Entry block)
{
    const std::scoped_lock lock(m_mutex);
    m_books.requested -= std::exchange(block->requested, 0);
    const auto absorb = [&](Entry other) {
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

void Ledger::releaseFreeSegments()
{
    const std::scoped_lock lock(m_mutex);
    for (auto block = m_blocks.begin(); block != m_blocks.end();) {
        const bool whole = block->requested == 0 &&
                           std::ranges::count(m_blocks, block->segment, &Block::segment) == 1;
        m_books.reserved -= whole ? block->size : 0;
        block = whole ? m_blocks.erase(block) : std::next(block);
    }
}

void Ledger::setRoom(Bytes room)
{
    const std::scoped_lock lock(m_mutex);
    m_room = room;
}

Ledger::Books Ledger::books() const
{
    const std::scoped_lock lock(m_mutex);
    return m_books;
}

void Ledger::resetMostRequested()
{
    const std::scoped_lock lock(m_mutex);
    m_books.mostRequested = m_books.requested;
}

void Ledger::resetMostReserved()
{
    const std::scoped_lock lock(m_mutex);
    m_books.mostReserved = m_books.reserved;
}

} // namespace headroom::test
