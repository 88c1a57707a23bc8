#pragma once

#include "engine/options/option.h"

#include <functional>

namespace headroom {

/// All that a supervisor can ask of a job once it has begun. It is a state rather than a command:
/// the worker is sent the whole of it with the job, and again whenever it changes.
struct Control {
    bool stop = false;
    bool paused = false;   ///< For a training.
    Overrides adjustments; ///< Likewise.

    bool operator==(const Control&) const = default;
};

using ControlSource = std::function<Control()>;

/// For a job that can only be stopped.
inline ControlSource stoppedBy(std::function<bool()> stopRequested)
{
    return [stopRequested = std::move(stopRequested)] { return Control{stopRequested()}; };
}

} // namespace headroom
