#include "engine/system/memory.h"
#include "engine/system/working_set_estimate.h"

#include <windows.h>

#include <psapi.h>

#include <algorithm>
#include <mutex>

namespace headroom {
namespace {

struct Sizes {
    Bytes now = 0;
    Bytes peak = 0;
};

Sizes measure()
{
    static std::mutex mutex;
    static WorkingSetEstimate size;
    const std::scoped_lock lock(mutex);
    PROCESS_MEMORY_COUNTERS counters{};
    GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof(counters));
    const Bytes now = size.update(static_cast<Bytes>(counters.WorkingSetSize),
                                  static_cast<Bytes>(counters.PagefileUsage));
    return {now, std::max(size.peak(), static_cast<Bytes>(counters.PeakWorkingSetSize))};
}

} // namespace

Bytes residentBytes()
{
    return measure().now;
}

Bytes peakResidentBytes()
{
    return measure().peak;
}

HostMemory hostMemory()
{
    MEMORYSTATUSEX status{.dwLength = sizeof(MEMORYSTATUSEX)};
    GlobalMemoryStatusEx(&status);
    return {static_cast<Bytes>(status.ullTotalPhys),
            static_cast<Bytes>(std::min(status.ullAvailPhys, status.ullAvailPageFile))};
}

std::int64_t killsForMemory()
{
    return 0; // Windows refuses the allocation instead.
}

void keepHeapTight()
{
    // Its heap does so by itself. This first reading of a worker comes before any trimming.
    measure();
}

Pages reservePages(Bytes size)
{
    const auto length = static_cast<std::size_t>(size);
    void* start = VirtualAlloc(nullptr, length, MEM_RESERVE, PAGE_READWRITE);
    return start ? Pages(static_cast<std::byte*>(start), length) : Pages();
}

void unreservePages(Pages reserved)
{
    VirtualFree(reserved.data(), 0, MEM_RELEASE);
}

bool commitPages(Pages pages)
{
    if (!VirtualAlloc(pages.data(), pages.size(), MEM_COMMIT, PAGE_READWRITE))
        return false;
    for (std::size_t offset = 0; offset < pages.size(); offset += pageSize)
        pages[offset] = {};
    // Pages that are trimmed before a reading has seen them would look as if never touched.
    measure();
    return true;
}

void decommitPages(Pages pages)
{
    VirtualFree(pages.data(), pages.size(), MEM_DECOMMIT);
}

} // namespace headroom
