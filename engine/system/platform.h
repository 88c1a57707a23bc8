#pragma once

#include "engine/core/path.h"
#include "engine/core/units.h"

#include <algorithm>
#include <optional>
#include <span>
#include <system_error>

// The calls that differ between operating systems, besides those of memory.h and file_lock.h. All
// three are free of Qt and LibTorch, so that tests/windows can build them with MinGW.
namespace headroom {

/// With ".exe" where programs have that.
Path programName(const std::string& name);

/// Whether standard error is a terminal that a line can be redrawn on.
bool errorStreamIsTerminal();

/// Stops Windows from translating the line ends of standard input and output.
void useBinaryStreams();

/// Keeps Windows from going to sleep for as long as this thread lives.
void keepAwake();

/// Has Windows end that process when this one ends, in whatever way. On any system, a worker also
/// stops when its input ends.
void tieToThisProcess(std::int64_t pid);

/// Renames over `to`, if that is there. On Windows it waits up to ten seconds for a program that
/// has either file open, as virus scanners and OneDrive do with new ones.
void replaceFile(const Path& from, const Path& to);

/// Deletes a file, if it is there, and waits in the same way.
void removeFile(const Path& file);

/// After a failure to open `file`: waits in the same way, and says whether to try again.
bool awaitReadable(const Path& file);

/// Windows' account of this process on one card.
struct VideoMemory {
    Bytes budget = 0;
    Bytes usage = 0;

    Bytes headroom() const { return budget - usage; }
    /// How much of what was `allocated` there is in system memory, or is about to be moved there.
    Bytes spilledOf(Bytes allocated) const
    {
        return std::max({Bytes{0}, usage - budget, allocated - usage});
    }
};

/// Empty on other systems, and for an adapter that Windows does not know.
std::optional<VideoMemory> videoMemoryOf(std::span<const char, 8> luid);

} // namespace headroom
