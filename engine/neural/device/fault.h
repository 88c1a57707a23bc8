#pragma once

#include "engine/core/error.h"

namespace headroom {

enum class Fault {
    OutOfMemory,
    PerhapsMemory, ///< cuDNN found no engine, which a broken installation causes too.
    DeviceLost,    ///< Only a new process can use the device again.
    Other,
};

Fault faultOf(const std::exception& exception);

/// `Error::from`, with the kind that a fault of memory or of the device calls for.
Error errorFrom(const std::exception& exception);

} // namespace headroom
