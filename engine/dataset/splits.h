#pragma once

#include "engine/dataset/dataset.h"

#include <span>
#include <unordered_map>

// All of these keep the images of a group together.
namespace headroom {

struct ValSplitResult {
    std::size_t moved = 0;
    bool partsLikeImages = false; ///< So many are alike that there was no other way.
};

/// Moves 15% of `images` to val and the rest to train. Each class gets about that share, the
/// rarest first, and keeps an image in train.
ValSplitResult cutValSplit(const std::vector<Image*>& images, int seed);

/// Gives every labelled image among `added` a split. Those with none, and the train images if there
/// is no val split so far, follow their group if that has a split, or else go through
/// `cutValSplit`.
ValSplitResult completeSplits(std::span<Image> added, const Dataset& existing);

/// Deals newly labelled images out to train and val, so that val comes to hold 15% of the two.
class SplitChooser {
public:
    /// `Closed` takes only the images whose group is in val.
    enum class Val { Grows, Closed };

    SplitChooser(const Dataset& dataset, Val val);
    /// `image` is one of the dataset's, and has no split yet.
    Split splitFor(const Image& image);

private:
    struct Group {
        std::size_t size = 0;
        std::vector<std::pair<ImageId, Split>> placed;
    };

    Split splitForNewGroup(std::size_t size);

    std::unordered_map<ImageId, Group> m_groups;
    bool m_valGrows;
    std::size_t m_train;
    std::size_t m_val;
    double m_roomInVal; ///< For images that are there, or that will follow their group there.
};

} // namespace headroom
