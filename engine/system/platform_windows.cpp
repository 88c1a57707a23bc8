#include "engine/system/platform.h"
#include "engine/system/write_error.h"

#include <windows.h>

#include <dxgi1_4.h>
#include <fcntl.h>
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

/// Repeats a Win32 call for as long as it may fail only because another program has a file open.
template <typename Call>
std::error_code retryWhileHeld(const Call& call)
{
    for (int triesLeft = 200; !call(); --triesLeft) {
        const DWORD code = GetLastError();
        const bool held = code == ERROR_SHARING_VIOLATION || code == ERROR_ACCESS_DENIED ||
                          code == ERROR_LOCK_VIOLATION || code == ERROR_USER_MAPPED_FILE;
        if (!held || triesLeft == 0)
            return {static_cast<int>(code), std::system_category()};
        Sleep(50);
    }
    return {};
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

void useBinaryStreams()
{
    for (std::FILE* stream : {stdin, stdout})
        _setmode(_fileno(stream), _O_BINARY);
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
    const std::error_code code = retryWhileHeld([&] {
        return MoveFileExW(from.c_str(), to.c_str(),
                           MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH);
    });
    if (isDiskFull(code))
        throw cannotWrite(to, code);
    if (code)
        throw failure("cannot replace this file (" + code.message() + ')', to,
                      "close any program that has it open");
}

void removeFile(const Path& file)
{
    const std::error_code code = retryWhileHeld([&] { return DeleteFileW(file.c_str()); });
    if (code && code.value() != ERROR_FILE_NOT_FOUND && code.value() != ERROR_PATH_NOT_FOUND)
        throw failure("cannot delete this file (" + code.message() + ')', file,
                      "close any program that has it open");
}

bool awaitReadable(const Path& file)
{
    return !retryWhileHeld([&] {
        const HANDLE handle =
            CreateFileW(file.c_str(), GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_WRITE, nullptr,
                        OPEN_EXISTING, 0, nullptr);
        // Unlike a rename, a read is denied only for want of permission, which waiting cannot mend.
        return handle == INVALID_HANDLE_VALUE ? GetLastError() == ERROR_ACCESS_DENIED
                                              : CloseHandle(handle) != FALSE;
    });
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
