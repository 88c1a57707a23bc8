#pragma once

#include "engine/jobs/events.h"
#include "engine/jobs/job.h"

namespace headroom {

/// Carries out a job in this process. This is all that the worker needs from `neural`.
void runJob(const Job& job, const EventSink& sink, const std::function<bool()>& stopRequested);

} // namespace headroom
