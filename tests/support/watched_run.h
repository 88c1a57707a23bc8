#pragma once

#include "engine/core/units.h"
#include "tests/support/cli.h"

namespace headroom::test {

struct WatchedRun : Outcome {
    Bytes peak = 0; ///< The worker's peak resident size, read from outside it.
};

/// The latest worker that the run has logged, or 0.
int workerOf(const Path& run);

Bytes residentBytesOf(int process);

/// Trains `project` into `run`, and watches the worker through Linux's /proc.
WatchedRun trainWatched(const Path& project, const Path& run, const Words& settings);

} // namespace headroom::test
