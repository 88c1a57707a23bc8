#pragma once

#include "engine/neural/weights/loading.h"
#include "engine/planning/profile.h"
#include "engine/project/run_folder.h"

namespace headroom {

/// A run's network before its first step: random, from published weights, or an earlier run's.
DescribedModel initialNetwork(const Settings& settings, const ProbeConfig& planned,
                              const Dataset& dataset, const RunOrigin& origin);

} // namespace headroom
