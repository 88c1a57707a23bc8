#include "engine/core/error.h"
#include "engine/core/platform.h"

#include <windows.h>

#include <dxgi1_4.h>
#include <io.h>
#include <wrl/client.h>

#include <cstdio>
#include <cstring>

namespace headroom {
namespace {

/// Never closed by us: the system closes it when this process ends, and so ends those in it.
HANDLE createJob()
{
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
    limits.BasicLimitInformation.LimitFlags =
        JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
    const HANDLE job = CreateJobObjectW(nullptr, nullptr);
    SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof(limits));
    return job;
}

} // namespace

Path programName(const std::string& name)
{
    return name + ".exe";
}

bool errorStreamIsTerminal()
{
    return _isatty(_fileno(stderr)) != 0;
}

void keepAwake()
{
    SetThreadExecutionState(ES_CONTINUOUS | ES_SYSTEM_REQUIRED);
}

void tieToThisProcess(std::int64_t pid)
{
    static const HANDLE job = createJob();
    if (const HANDLE process =
            OpenProcess(PROCESS_SET_QUOTA | PROCESS_TERMINATE, FALSE, static_cast<DWORD>(pid))) {
        AssignProcessToJobObject(job, process);
        CloseHandle(process);
    }
}

void replaceFile(const Path& from, const Path& to)
{
    for (int triesLeft = 30;
         !MoveFileExW(from.c_str(), to.c_str(), MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH);
         --triesLeft) {
        const DWORD code = GetLastError();
        if (triesLeft == 0 || (code != ERROR_SHARING_VIOLATION && code != ERROR_ACCESS_DENIED))
            throw failure("cannot replace this file (" +
                              std::system_category().message(static_cast<int>(code)) + ')',
                          to, "close any program that has it open");
        Sleep(100);
    }
}

std::optional<VideoMemory> videoMemoryOf(std::span<const char, 8> luid)
{
    LUID identity{};
    std::memcpy(&identity, luid.data(), luid.size());
    Microsoft::WRL::ComPtr<IDXGIFactory4> factory;
    Microsoft::WRL::ComPtr<IDXGIAdapter3> adapter;
    DXGI_QUERY_VIDEO_MEMORY_INFO memory{};
    if (FAILED(CreateDXGIFactory1(IID_PPV_ARGS(&factory))) ||
        FAILED(factory->EnumAdapterByLuid(identity, IID_PPV_ARGS(&adapter))) ||
        FAILED(adapter->QueryVideoMemoryInfo(0, DXGI_MEMORY_SEGMENT_GROUP_LOCAL, &memory)))
        return std::nullopt;
    return VideoMemory{static_cast<Bytes>(memory.Budget), static_cast<Bytes>(memory.CurrentUsage)};
}

} // namespace headroom
