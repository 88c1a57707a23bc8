#pragma once

#include "engine/allocator/address_ranges.h"

#include <mutex>
#include <optional>
#include <unordered_map>
#include <vector>

namespace headroom {

/// An allocator whose resident size is the most that was ever in use at once, to the page.
///
/// Freed pages stay resident, since a training step takes them again. Where they lie too scattered
/// for a request, as many go back to the system as are newly taken. So fragmentation costs
/// addresses and a little time, but no memory, and a peak can be predicted. Thread-safe.
class PagePool {
public:
    PagePool() = default;
    PagePool(const PagePool&) = delete;
    PagePool& operator=(const PagePool&) = delete;
    ~PagePool();

    /// Page-aligned. Null if the limit or the system leaves no room.
    void* allocate(Bytes size);
    void free(void* block);

    /// A limit on the resident size of the whole process, of which the pool is the part that
    /// yields.
    void setProcessLimit(std::optional<Bytes> limit);
    /// Gives all free pages back, and forgets how much was once in use.
    void trim();

    Bytes resident() const;
    /// As requested, before rounding up to pages.
    Bytes allocated() const;
    /// The most that was allocated since the last call.
    Bytes takePeak();

private:
    Pages findFree(Bytes size);
    void keepWarm(Bytes most);

    mutable std::mutex m_mutex;
    std::vector<Pages> m_regions;
    std::unordered_map<void*, Bytes> m_blocks;
    AddressRanges m_free;
    AddressRanges m_warm; ///< The resident part of `m_free`.
    std::optional<Bytes> m_limit;
    Bytes m_inUse = 0;
    Bytes m_mostInUse = 0;
    Bytes m_allocated = 0;
    Bytes m_peak = 0;
};

} // namespace headroom
