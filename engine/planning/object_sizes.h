#pragma once

#include "engine/dataset/dataset.h"
#include "engine/options/option.h"

// What the sizes of the training objects say about the settings. An object's side is the square
// root of its box's area, in the pixels of the network's input.
namespace headroom {

/// That of a cell of the finest level that a dense model usually has.
inline constexpr double tinySide = 8;
inline constexpr int usualTile = 512;

double shareOfBoxesBelow(double side, const Dataset& dataset, InputView view);

/// What `fine-level` comes to, for a run that does not start from an earlier one.
bool wantsFineLevel(const Dataset& dataset, const Settings& settings);

struct ViewProposal {
    Overrides change;   ///< Of `size` or `tile`.
    std::string reason; ///< A sentence.
};

/// An image size or tiles that suit the objects better than the settings' own, if there is any.
std::optional<ViewProposal> proposeView(const Dataset& dataset, const Settings& settings);

} // namespace headroom
