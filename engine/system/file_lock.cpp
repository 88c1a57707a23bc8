#include "engine/system/file_lock.h"

#include "engine/core/error.h"

#include <thread>
#include <utility>

#ifdef _WIN32
#include <windows.h>
#else
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#endif

namespace headroom {
namespace {

constexpr std::intptr_t noHandle = -1;

Error cannotLock(const Path& file, int code)
{
    return failure("cannot write in this folder (" + std::system_category().message(code) + ')',
                   file.parent_path());
}

#ifdef _WIN32

std::intptr_t tryLock(const Path& file)
{
    const HANDLE handle = CreateFileW(file.c_str(), GENERIC_WRITE, /*dwShareMode=*/0, nullptr,
                                      OPEN_ALWAYS, FILE_FLAG_DELETE_ON_CLOSE, nullptr);
    if (handle != INVALID_HANDLE_VALUE)
        return reinterpret_cast<std::intptr_t>(handle);
    // A file that is just being deleted denies access, as a read-only folder does.
    const DWORD code = GetLastError();
    const bool denied = code == ERROR_ACCESS_DENIED;
    if (code == ERROR_SHARING_VIOLATION ||
        (denied && GetFileAttributesW(file.c_str()) == INVALID_FILE_ATTRIBUTES &&
         GetLastError() == ERROR_ACCESS_DENIED))
        return noHandle;
    throw cannotLock(file, static_cast<int>(code));
}

void unlock(const Path& /*file*/, std::intptr_t handle)
{
    CloseHandle(reinterpret_cast<HANDLE>(handle));
}

#else

std::intptr_t tryLock(const Path& file)
{
    const int descriptor = open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor < 0)
        throw cannotLock(file, errno);
    // A file system that has no locks at all is no reason to refuse work. A file that its last
    // holder has unlinked meanwhile locks nobody out.
    struct stat status{};
    if ((flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) &&
        fstat(descriptor, &status) == 0 && status.st_nlink > 0)
        return descriptor;
    close(descriptor);
    return noHandle;
}

void unlock(const Path& file, std::intptr_t handle)
{
    unlink(file.c_str());
    close(static_cast<int>(handle));
}

#endif

} // namespace

std::optional<FileLock> FileLock::acquire(const Path& file, std::chrono::milliseconds wait)
{
    const auto deadline = std::chrono::steady_clock::now() + wait;
    while (true) {
        if (const std::intptr_t handle = tryLock(file); handle != noHandle)
            return FileLock(file, handle);
        if (std::chrono::steady_clock::now() >= deadline)
            return std::nullopt;
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
}

FileLock::FileLock(Path file, std::intptr_t handle) : m_file(std::move(file)), m_handle(handle) {}

FileLock::FileLock(FileLock&& other) noexcept
    : m_file(std::move(other.m_file)), m_handle(std::exchange(other.m_handle, noHandle))
{
}

FileLock& FileLock::operator=(FileLock&& other) noexcept
{
    std::swap(m_file, other.m_file);
    std::swap(m_handle, other.m_handle);
    return *this;
}

FileLock::~FileLock()
{
    if (m_handle != noHandle)
        unlock(m_file, m_handle);
}

} // namespace headroom
