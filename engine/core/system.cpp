#include "engine/core/system.h"

#include "engine/core/qt_strings.h"

#include <QCoreApplication>
#include <QSysInfo>
#include <QThread>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <fstream>

#ifdef _WIN32
#include <windows.h>

#include <io.h>
#include <psapi.h>
#else
#include <malloc.h>
#include <unistd.h>
#endif

namespace headroom {

#ifdef _WIN32

ProcessMemory processMemory()
{
    PROCESS_MEMORY_COUNTERS counters{};
    GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof(counters));
    return {static_cast<Bytes>(counters.WorkingSetSize),
            static_cast<Bytes>(counters.PeakWorkingSetSize)};
}

HostMemory hostMemory()
{
    MEMORYSTATUSEX status{.dwLength = sizeof(MEMORYSTATUSEX)};
    GlobalMemoryStatusEx(&status);
    return {static_cast<Bytes>(status.ullTotalPhys), static_cast<Bytes>(status.ullAvailPhys)};
}

int usableCores()
{
    return QThread::idealThreadCount();
}

bool errorStreamIsTerminal()
{
    return _isatty(_fileno(stderr)) != 0;
}

void keepFreedMemory() {}

#else

namespace {

/// The number after `key` in one of the kernel's tables, or 0.
Bytes tableEntry(const char* file, std::string_view key)
{
    std::ifstream input(file);
    Bytes value = 0;
    for (std::string word; input >> word;) {
        if (word == key && input >> value)
            break;
    }
    return value;
}

/// The number that a control-group file starts with, or 0 where it sets no limit.
Bytes leadingNumber(const char* file)
{
    Bytes value = 0;
    std::ifstream(file) >> value;
    return value;
}

} // namespace

ProcessMemory processMemory()
{
    return {1024 * tableEntry("/proc/self/status", "VmRSS:"),
            1024 * tableEntry("/proc/self/status", "VmHWM:")};
}

HostMemory hostMemory()
{
    HostMemory memory{1024 * tableEntry("/proc/meminfo", "MemTotal:"),
                      1024 * tableEntry("/proc/meminfo", "MemAvailable:")};
    if (const Bytes limit = leadingNumber("/sys/fs/cgroup/memory.max"); limit > 0) {
        memory.total = std::min(memory.total, limit);
        memory.available =
            std::min(memory.available, limit - tableEntry("/sys/fs/cgroup/memory.stat", "anon"));
    }
    return memory;
}

int usableCores()
{
    const int cores = QThread::idealThreadCount();
    double quota = 0;
    double period = 0;
    if (std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period)
        return std::min(cores, static_cast<int>(std::ceil(quota / period)));
    return cores;
}

bool errorStreamIsTerminal()
{
    return isatty(STDERR_FILENO) != 0;
}

void keepFreedMemory()
{
    mallopt(M_MMAP_THRESHOLD, static_cast<int>(32 * mebibyte));
    mallopt(M_TRIM_THRESHOLD, static_cast<int>(gibibyte));
}

#endif

std::int64_t processId()
{
    return QCoreApplication::applicationPid();
}

Path programFolder()
{
    return toPath(QCoreApplication::applicationDirPath());
}

std::string systemName()
{
    return QSysInfo::prettyProductName().toStdString();
}

} // namespace headroom
