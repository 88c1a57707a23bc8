#pragma once

#include "engine/core/error.h"

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace headroom {

struct Progress {
    std::string activity;
    std::int64_t done = 0;
    std::int64_t total = 0; ///< 0 where it is not known.
};

/// How long work talks to whoever started it. Work blocks its caller and calls these on the
/// caller's thread.
struct Monitor {
    std::function<void(const Progress&)> progress = [](const Progress&) {};
    std::function<void(const std::string&)> notice = [](const std::string&) {};
    std::function<bool()> stopRequested = [] { return false; };

    /// Reports progress at a point where the work may be abandoned.
    void advance(const Progress& now) const
    {
        if (stopRequested())
            throw Error(Error::Kind::Cancelled, "cancelled");
        progress(now);
    }
};

} // namespace headroom
