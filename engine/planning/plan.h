#pragma once

#include "engine/core/path.h"
#include "engine/dataset/geometry.h"
#include "engine/options/option.h"

#include <string>
#include <vector>

namespace headroom {

/// How a run's steps are carried out. No part of it changes the result beyond rounding, but a
/// resumed run keeps its plan, because only the same plan also rounds the same way.
struct Plan {
    std::string device = "cpu";
    std::string precision = "fp32";
    int microBatch = 1;
    int threads = 1;
    int loaderThreads = 1;

    bool operator==(const Plan&) const = default;
};

/// Takes what `settings` fix and chooses the rest.
Plan choosePlan(const Settings& settings, Size canvas, int cores);

/// The plan for a resumed run: `stored`, but for what `overrides` ask and for threads that were
/// chosen for more cores than there are now. `settings` already include the overrides.
Plan revisePlan(Plan stored, const Settings& settings, const Overrides& overrides, Size canvas,
                int cores);

/// One phrase per difference, such as "threads from 8 to 2".
std::vector<std::string> describeChanges(const Plan& before, const Plan& after);

void writePlan(const Path& file, const Plan& plan);
Plan readPlan(const Path& file);

} // namespace headroom
