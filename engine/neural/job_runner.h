#pragma once

#include "engine/jobs/control.h"
#include "engine/jobs/events.h"
#include "engine/jobs/job.h"

#include <memory>

namespace headroom {

/// Carries out jobs in this process, one after another. It keeps the device and the model of a
/// prediction for the next. This is all that the worker needs from `neural`.
class JobRunner {
public:
    JobRunner();
    ~JobRunner();

    void run(const Job& job, const EventSink& sink, const ControlSource& control);

private:
    struct Resident;

    Resident& residentOn(DeviceId device, bool allowsCpuFallback, const EventSink& sink);

    std::unique_ptr<Resident> m_resident;
};

} // namespace headroom
