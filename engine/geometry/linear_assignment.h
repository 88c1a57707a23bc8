#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

namespace headroom {

/// Pairs rows with columns, one to one and as many as the shorter side has, so that their costs
/// have the least sum. `costs` is finite and row-major. The pairs are sorted by row.
std::vector<std::pair<std::size_t, std::size_t>> linearSumAssignment(std::span<const float> costs,
                                                                     std::size_t columns);

} // namespace headroom
