#pragma once

#include "engine/dataset/dataset.h"

#include <span>

namespace headroom {

/// Puts every labelled image among `added` that has no split into train. Then moves a seeded 15%
/// to val: of all the added train images if there is no val split so far, else of those that came
/// without a split. Returns how many it moved.
std::size_t completeSplits(std::span<Image> added, bool projectHasVal);

/// Deals newly labelled images out to train and val, so that val comes to hold 15% of the two.
class SplitChooser {
public:
    explicit SplitChooser(const Dataset& dataset);
    Split next();

private:
    std::size_t m_train;
    std::size_t m_val;
};

} // namespace headroom
