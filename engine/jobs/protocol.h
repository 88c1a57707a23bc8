#pragma once

#include "engine/jobs/control.h"
#include "engine/jobs/events.h"
#include "engine/jobs/job.h"

namespace headroom {

// What passes between a worker and the program that started it, a line at a time. Both are of one
// release, so this is no stored format.

/// Counts from 1 for each worker.
using RequestId = std::int64_t;

/// On the worker's standard input. The end of that input stops the request in hand, and the worker.
struct Request {
    RequestId id = 0;
    std::optional<Job>
        job; ///< Without one, it only brings the control of an earlier request up to date.
    Control control;
};

/// On its standard output. A request's last is a `DoneEvent` or an `ErrorEvent`, after which latter
/// the worker ends.
struct Reply {
    RequestId id = 0; ///< 0 for the error that a line could not be understood.
    Event event;
};

/// With its line end.
std::string toLine(const Request& request);
std::string toLine(const Reply& reply);
Request parseRequest(std::string_view line);
/// Empty for anything else that a library may have printed.
std::optional<Reply> parseReply(std::string_view line);

} // namespace headroom
