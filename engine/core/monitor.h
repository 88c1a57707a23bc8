#pragma once

#include "engine/core/error.h"

#include <chrono>
#include <cstdint>
#include <functional>
#include <mutex>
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

    /// Waits for `mutex`, reporting `activity` meanwhile so that the wait can be abandoned.
    std::unique_lock<std::timed_mutex> awaitTurn(std::timed_mutex& mutex,
                                                 const std::string& activity) const
    {
        while (!mutex.try_lock_for(std::chrono::milliseconds(100)))
            advance({activity});
        return {mutex, std::adopt_lock};
    }
};

} // namespace headroom
