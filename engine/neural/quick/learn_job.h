#pragma once

#include "engine/jobs/events.h"
#include "engine/jobs/job.h"
#include "engine/neural/quick/quick_head.h"

namespace headroom::quick {

/// Learns both heads, unless the query head is clearly good, and keeps the one that does better on
/// labels that were held out. It writes nothing if it is stopped.
void runLearnJob(const LearnJob& job, FeatureExtractor& extractor, const Device& cpu,
                 const EventSink& sink, const std::function<bool()>& stopRequested);

} // namespace headroom::quick
