#pragma once

#include "engine/jobs/events.h"
#include "engine/jobs/job.h"

namespace headroom {

/// An ONNX file has loaded in ONNX Runtime when this returns.
void runExportJob(const ExportJob& job, const EventSink& sink);

} // namespace headroom
