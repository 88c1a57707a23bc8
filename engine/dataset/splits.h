#pragma once

#include "engine/dataset/dataset.h"

#include <span>
#include <unordered_map>

namespace headroom {

/// A number for each image that has a duplicate or near duplicate, shared with those.
using Likenesses = std::unordered_map<Path, std::size_t>;

struct ValCut {
    std::size_t moved = 0;
    bool partsLikeImages = false; ///< So many are alike that there was no other way.
};

/// Moves 15% of `images` to val and the rest to train. Each class gets about that share, the
/// rarest first, and keeps an image in train. Like images stay together.
ValCut cutValSplit(const std::vector<Image*>& images, const Likenesses& likenesses, int seed);

/// Gives every labelled image among `added` a split. Those with none, and the train images if there
/// is no val split so far, follow a like image that has its split, or else go through
/// `cutValSplit`.
ValCut completeSplits(std::span<Image> added, const Dataset& existing,
                      const Likenesses& likenesses);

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
