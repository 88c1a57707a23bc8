#include "engine/system/platform.h"

#include <unistd.h>

#include <cerrno>

namespace headroom {

Path programName(const std::string& name)
{
    return name;
}

bool errorStreamIsTerminal()
{
    return isatty(STDERR_FILENO) != 0;
}

void useBinaryStreams() {}

void keepAwake() {}

void tieToThisProcess(std::int64_t /*pid*/) {}

void replaceFile(const Path& from, const Path& to)
{
    fs::rename(from, to);
}

void removeFile(const Path& file)
{
    fs::remove(file);
}

bool awaitReadable(const Path& /*file*/)
{
    return false;
}

std::optional<VideoMemory> videoMemoryOf(std::span<const char, 8> /*luid*/)
{
    return std::nullopt;
}

} // namespace headroom
