#pragma once

#include "engine/dataset/dataset.h"

#include <span>

namespace headroom {

/// Puts every labelled image among `added` that has no split into train. Then moves a seeded 15%
/// to val: of all the added train images if there is no val split so far, else of those that came
/// without a split. Returns how many it moved.
std::size_t completeSplits(std::span<Image> added, bool projectHasVal);

} // namespace headroom
