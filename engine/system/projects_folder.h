#pragma once

#include "engine/core/path.h"

namespace headroom {

/// Where new projects go: `Headroom` in `documents`, or in `home` if the documents have been moved
/// or linked away from there. That is how OneDrive, Dropbox and network shares take them over, and
/// those would upload every checkpoint and copy a project's store in the middle of a change.
inline Path projectsFolderFor(const Path& documents, const Path& home)
{
    std::error_code unknown;
    const bool inPlace =
        fs::equivalent(fs::weakly_canonical(documents, unknown).parent_path(), home, unknown);
    return (inPlace ? documents : home) / "Headroom";
}

} // namespace headroom
