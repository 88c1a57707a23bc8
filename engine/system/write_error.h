#pragma once

#include "engine/core/error.h"

#include <cerrno>

namespace headroom {

/// A `DiskFull` error if `code` says so, and a `Failed` one otherwise. The default suits a standard
/// stream that has just failed, on every system.
inline Error cannotWrite(const Path& file, std::error_code code = {errno, std::generic_category()})
{
    const bool full = isDiskFull(code);
    return {full ? Error::Kind::DiskFull : Error::Kind::Failed,
            "cannot write this file (" + code.message() + ')', file,
            full ? "free some space on its disk" : "check the folder's permissions"};
}

} // namespace headroom
