#pragma once

#include "engine/jobs/events.h"
#include "engine/jobs/job.h"

namespace headroom {

/// An ONNX file has passed ONNX's checker when this returns.
void runExportJob(const ExportJob& job, const EventSink& sink);

} // namespace headroom
