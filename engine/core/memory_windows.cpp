#include "engine/core/memory.h"

#include <windows.h>

#include <psapi.h>

#include <algorithm>

namespace headroom {
namespace {

PROCESS_MEMORY_COUNTERS counters()
{
    PROCESS_MEMORY_COUNTERS result{};
    GetProcessMemoryInfo(GetCurrentProcess(), &result, sizeof(result));
    return result;
}

} // namespace

Bytes residentBytes()
{
    return static_cast<Bytes>(counters().WorkingSetSize);
}

Bytes peakResidentBytes()
{
    return static_cast<Bytes>(counters().PeakWorkingSetSize);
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

void keepHeapTight() {} // Its heap does so by itself.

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
    return true;
}

void decommitPages(Pages pages)
{
    VirtualFree(pages.data(), pages.size(), MEM_DECOMMIT);
}

} // namespace headroom
