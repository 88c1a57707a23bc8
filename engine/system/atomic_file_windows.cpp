// QSaveFile will not do here: it renames only once, and it hides the code of a failed write.

#include "engine/system/files.h"
#include "engine/system/platform.h"
#include "engine/system/write_error.h"

#include <windows.h>

#include <random>
#include <utility>

namespace headroom {
namespace {

std::error_code lastError()
{
    return {static_cast<int>(GetLastError()), std::system_category()};
}

/// Of the form that `removeLeftovers` looks for.
std::string randomSuffix()
{
    std::random_device random;
    std::string suffix = ".aAaAaA";
    for (char& letter : std::span(suffix).subspan(1))
        letter = static_cast<char>(letter + static_cast<int>(random() % 26));
    return suffix;
}

} // namespace

struct AtomicFile::Aside {
    Path target;
    Path path; ///< Empty once it has taken the target's place.
    HANDLE handle = INVALID_HANDLE_VALUE;
};

AtomicFile::AtomicFile(Path file) : m_path(std::move(file)), m_aside(std::make_unique<Aside>())
{
    std::error_code unknown;
    m_aside->target = fs::is_symlink(m_path, unknown) ? fs::weakly_canonical(m_path) : m_path;
    // Replacing either is refused with the code of a file that is held, and would be waited for.
    if (const DWORD attributes = GetFileAttributesW(m_aside->target.c_str());
        attributes != INVALID_FILE_ATTRIBUTES &&
        (attributes & (FILE_ATTRIBUTE_READONLY | FILE_ATTRIBUTE_DIRECTORY)) != 0)
        throw failure(
            "cannot write this file, as a folder or a read-only file already has its name", m_path);

    m_aside->path = Path(m_aside->target) += randomSuffix();
    m_aside->handle = CreateFileW(m_aside->path.c_str(), GENERIC_WRITE, /*dwShareMode=*/0, nullptr,
                                  CREATE_NEW, FILE_ATTRIBUTE_NORMAL, nullptr);
    if (m_aside->handle == INVALID_HANDLE_VALUE)
        throw cannotWrite(m_path, lastError());
}

AtomicFile::~AtomicFile()
{
    if (m_aside->handle != INVALID_HANDLE_VALUE)
        CloseHandle(m_aside->handle);
    if (!m_aside->path.empty())
        DeleteFileW(m_aside->path.c_str());
}

void AtomicFile::write(std::string_view bytes)
{
    // Network drives refuse very large writes.
    constexpr std::size_t mostAtOnce = 16 * mebibyte;
    for (DWORD written = 0; !bytes.empty(); bytes.remove_prefix(written)) {
        const auto count = static_cast<DWORD>(std::min(bytes.size(), mostAtOnce));
        if (!WriteFile(m_aside->handle, bytes.data(), count, &written, nullptr))
            throw cannotWrite(m_path, lastError());
    }
}

void AtomicFile::rewriteStart(std::string_view bytes)
{
    if (!SetFilePointerEx(m_aside->handle, {}, nullptr, FILE_BEGIN))
        throw cannotWrite(m_path, lastError());
    write(bytes);
}

void AtomicFile::commit()
{
    if (!FlushFileBuffers(m_aside->handle))
        throw cannotWrite(m_path, lastError());
    CloseHandle(std::exchange(m_aside->handle, INVALID_HANDLE_VALUE));
    replaceFile(m_aside->path, m_aside->target);
    m_aside->path.clear();
}

} // namespace headroom
