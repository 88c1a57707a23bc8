#pragma once

#include "engine/core/monitor.h"
#include "engine/dataset/dataset.h"

namespace headroom {

/// What would spoil a training, as far as it shows without decoding an image. A problem of a class
/// has no file.
std::vector<Problem> healthOf(const Dataset& dataset, const Monitor& monitor);

} // namespace headroom
