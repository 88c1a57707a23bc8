#pragma once

#include "engine/jobs/events.h"
#include "engine/jobs/job.h"

#include <functional>

namespace headroom {

/// Runs `job` in a new `headroom-worker`, passes on its events and returns when it has ended.
///
/// Once `stopRequested` is true, the worker is asked to stop, and is waited for. The worker's
/// error, or its death, is thrown. If `sink` throws, the worker is killed.
void runInWorker(const Job& job, const EventSink& sink, const std::function<bool()>& stopRequested);

} // namespace headroom
