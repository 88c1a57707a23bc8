#pragma once

#include "engine/core/path.h"
#include "engine/core/units.h"

#include <cstddef>
#include <functional>
#include <limits>
#include <memory>
#include <string>
#include <string_view>

namespace headroom {

/// Throws unless `file` is an existing file rather than a folder or nothing.
void requireFile(const Path& file);

/// Throws for a larger file, before any of it is read.
void requireAtMost(Bytes limit, const Path& file);

std::string readFile(const Path& file,
                     std::size_t maxBytes = std::numeric_limits<std::size_t>::max());

/// The SHA-256 of a file's content, in lower-case hexadecimal.
std::string sha256OfFile(const Path& file);
/// Likewise. It is quicker, and tells apart files that nobody has made to collide.
std::string md5OfFile(const Path& file);

/// Creates `folder` and its parents where they are missing.
void createFolder(const Path& folder);

/// True if there is nothing at `folder`, or only an empty folder.
bool isVacant(const Path& folder);
void requireVacant(const Path& folder);

/// Has `fill` write into a vacant folder, and leaves it as it was if that throws.
void fillFolder(const Path& folder, const std::function<void()>& fill);

/// `parent/name`, numbered if that is taken.
Path unusedFolder(const Path& parent, const std::string& name);

/// Writes aside, syncs and renames: after a crash the file is wholly old or wholly new. It waits
/// for a program that holds the old one, as `replaceFile` does.
class AtomicFile {
public:
    explicit AtomicFile(Path file);
    ~AtomicFile();

    void write(std::string_view bytes);
    /// Replaces the first bytes that were written. Only `commit` may follow.
    void rewriteStart(std::string_view bytes);
    /// Without this call, the file stays as it was.
    void commit();

    /// Deletes what writers of `file` left beside it when they were killed.
    static void removeLeftovers(const Path& file);

private:
    struct Aside;

    Path m_path;
    std::unique_ptr<Aside> m_aside;
};

void writeFile(const Path& file, std::string_view bytes);

/// Through an `AtomicFile`, so the copy is on the disk when this returns.
void copyFile(const Path& from, const Path& to);

/// The per-user folder for downloads: `HEADROOM_CACHE`, or the system's place for caches.
Path cacheFolder();

} // namespace headroom
