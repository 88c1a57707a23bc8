#pragma once

#include "engine/core/monitor.h"
#include "engine/dataset/problem.h"

namespace headroom {

bool isZip(const Path& file);

/// Writes plain files into `folder`, and nowhere else. Returns the entries that it left out.
///
/// Before writing anything, it refuses more than 5 million entries, or more than 1 GiB plus 100
/// times the archive's size. `legacyEncoding` is that of names which are not UTF-8.
std::vector<Problem> unpackZip(const Path& file, const Path& folder,
                               const std::string& legacyEncoding, const Monitor& monitor);

} // namespace headroom
