#pragma once

#include "engine/core/path.h"
#include "engine/core/units.h"

namespace headroom {

/// A folder in the user's cache for files that can be made again. Each is named after all that it
/// was made from, and after this release. Those that were used longest ago give way to new ones.
struct DerivedFiles {
    const char* folder = nullptr;
    const char* extension = nullptr;
    Bytes capacity = 0;

    Path pathFor(std::string_view ingredients) const;
    /// Whether the file is there. It then counts as just used.
    static bool reuse(const Path& file);
    /// Call it before a file is written.
    void makeRoom() const;
};

} // namespace headroom
