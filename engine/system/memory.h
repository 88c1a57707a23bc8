#pragma once

#include "engine/core/units.h"

#include <cstddef>
#include <span>

// What the operating system says about memory, and its pages.
namespace headroom {

/// This process's resident size. Cheap enough to ask before an allocation.
Bytes residentBytes();
Bytes peakResidentBytes();

struct HostMemory {
    Bytes total = 0;
    Bytes available = 0;
};

/// The machine's memory, or its container's where that is less.
HostMemory hostMemory();

/// How many processes the system has killed for lack of memory. Only its growth means anything.
std::int64_t killsForMemory();

/// Keeps this process's resident size close to what it has allocated: large blocks go back to the
/// system when they are freed, and nothing is rounded up to huge pages.
void keepHeapTight();

inline constexpr Bytes pageSize = 4096;
using Pages = std::span<std::byte>;

/// Addresses with no memory behind them yet. Empty if there are not that many.
Pages reservePages(Bytes size);
void unreservePages(Pages reserved);
/// Makes reserved pages resident. False if the system has no memory for them.
bool commitPages(Pages pages);
/// Gives their memory back and keeps the addresses.
void decommitPages(Pages pages);

} // namespace headroom
