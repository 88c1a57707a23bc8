#pragma once

#include "engine/system/memory.h"

#include <map>

namespace headroom {

/// A set of addresses, kept as ranges that neither overlap nor touch.
class AddressRanges {
public:
    /// `range` must not overlap the set.
    void add(Pages range);
    /// Returns how many of its bytes were in the set.
    Bytes remove(Pages range);

    /// The start of the smallest range that holds `size` bytes. Empty if none does.
    Pages bestFit(Bytes size) const;
    /// The end of the highest range, and `size` bytes of it at most. The set must not be empty.
    Pages top(Bytes size) const;
    Bytes total() const { return m_total; }

private:
    std::map<std::byte*, std::byte*> m_ends;
    Bytes m_total = 0;
};

} // namespace headroom
