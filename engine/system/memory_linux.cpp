#include "engine/system/control_group.h"
#include "engine/system/memory.h"

#include <fcntl.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <array>
#include <charconv>

namespace headroom {

Bytes residentBytes()
{
    static const int file = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    std::array<char, 128> text{};
    Bytes pages = 0;
    if (pread(file, text.data(), text.size(), 0) > 0) {
        const std::size_t second = std::string_view(text.data(), text.size()).find(' ') + 1;
        std::from_chars(text.data() + second, text.data() + text.size(), pages);
    }
    return pages * pageSize;
}

Bytes peakResidentBytes()
{
    return 1024 * kernelTableEntry("/proc/self/status", "VmHWM:");
}

HostMemory hostMemory()
{
    return withinControlGroups({1024 * kernelTableEntry("/proc/meminfo", "MemTotal:"),
                                1024 * kernelTableEntry("/proc/meminfo", "MemAvailable:")},
                               "/proc/self/cgroup", "/sys/fs/cgroup");
}

std::int64_t killsForMemory()
{
    return kernelTableEntry("/proc/vmstat", "oom_kill");
}

void keepHeapTight()
{
    // This is the default, but setting it stops glibc from raising it as blocks are freed.
    mallopt(M_MMAP_THRESHOLD, 128 * 1024);
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
}

Pages reservePages(Bytes size)
{
    const auto length = static_cast<std::size_t>(size);
    void* start = mmap(nullptr, length, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return start == MAP_FAILED ? Pages() : Pages(static_cast<std::byte*>(start), length);
}

void unreservePages(Pages reserved)
{
    munmap(reserved.data(), reserved.size());
}

bool commitPages(Pages pages)
{
    // MADV_POPULATE_WRITE saves a fault per page, but needs Linux 5.14 and newer headers than ours.
    constexpr int populateWrite = 23;
    if (madvise(pages.data(), pages.size(), populateWrite) == 0)
        return true;
    if (errno == ENOMEM)
        return false;
    for (std::size_t offset = 0; offset < pages.size(); offset += pageSize)
        pages[offset] = {};
    return true;
}

void decommitPages(Pages pages)
{
    madvise(pages.data(), pages.size(), MADV_DONTNEED);
}

} // namespace headroom
