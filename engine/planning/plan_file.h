#pragma once

#include "engine/core/path.h"
#include "engine/planning/plan.h"

#include <optional>

namespace headroom {

void writePlan(const Path& file, const Plan& plan);
/// Empty also for a damaged file, since a plan can be made anew.
std::optional<Plan> readPlanIfAny(const Path& file);

} // namespace headroom
