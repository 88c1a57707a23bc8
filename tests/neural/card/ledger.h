#pragma once

#include "engine/core/units.h"

#include <list>
#include <mutex>
#include <optional>

namespace headroom::test {

/// The books of a card's memory, by the segment rules of CUDA's caching allocator. It holds no
/// bytes. Thread-safe.
class Ledger {
    struct Block {
        int segment = 0;
        bool small = false;
        Bytes size = 0;
        Bytes requested = 0; ///< 0 for a free block.
    };

public:
    using Entry = std::list<Block>::iterator;

    struct Books {
        Bytes reserved = 0;
        Bytes mostReserved = 0;
        Bytes requested = 0;
        Bytes mostRequested = 0;
    };

    /// Empty if there is no room, even without the segments that are wholly free.
    std::optional<Entry> take(Bytes requested);
    void giveBack(Entry block);
    void releaseFreeSegments();
    /// The most that may be reserved.
    void setRoom(Bytes room);

    Books books() const;
    void resetMostRequested();
    void resetMostReserved();

private:
    std::optional<Entry> reserve(Bytes size, bool small);

    mutable std::recursive_mutex m_mutex;
    std::list<Block> m_blocks; ///< In the order of their addresses.
    Books m_books;
    Bytes m_room = 0;
    int m_segments = 0;
};

} // namespace headroom::test
