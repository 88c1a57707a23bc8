#pragma once

#include "engine/core/path.h"

#include <chrono>
#include <cstdint>
#include <optional>

namespace headroom {

/// A lock between processes, which the operating system releases when its holder dies.
///
/// Not `QLockFile`: that judges by what the holder wrote into the file, and so never frees a lock
/// whose holder was killed before writing, or ran under another host name.
class FileLock {
public:
    /// Empty if another holder keeps the lock for longer than `wait`.
    static std::optional<FileLock> acquire(const Path& file, std::chrono::milliseconds wait = {});

    FileLock(FileLock&& other) noexcept;
    FileLock& operator=(FileLock&& other) noexcept;
    /// Also removes the file.
    ~FileLock();

private:
    FileLock(Path file, std::intptr_t handle);

    Path m_file;
    std::intptr_t m_handle;
};

} // namespace headroom
