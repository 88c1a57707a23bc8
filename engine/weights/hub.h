#pragma once

#include "engine/core/monitor.h"
#include "engine/core/path.h"
#include "engine/core/units.h"

#include <chrono>
#include <string>

namespace headroom {

/// A file on the Hugging Face hub, pinned by its content. Without `sha256`, it is pinned to what
/// the hub announces when it is first fetched.
struct HubFile {
    std::string repository;
    std::string revision;
    std::string name;
    std::string sha256;
    Bytes bytes = 0;
};

/// Downloads files once and keeps them in a folder.
struct Hub {
    std::string endpoint;
    Path folder;
    bool offline = false;
    std::chrono::milliseconds firstRetryDelay{1000};
    int attemptsWithoutProgress = 4; ///< After which a download is given up.

    /// Follows `HF_ENDPOINT`, `HF_HUB_OFFLINE` and `HEADROOM_CACHE`.
    static Hub fromEnvironment();

    std::string urlOf(const HubFile& file) const;
    Path pathOf(const HubFile& file) const;

    /// The path of a copy whose hash has been checked. An interrupted download continues where it
    /// broke off. Throws an `Offline` error if the hub does not deliver.
    Path fetch(const HubFile& file, const Monitor& monitor) const;
};

} // namespace headroom
