#pragma once

#include "engine/dataset/skeleton.h"

// Which keypoints change places when an image is flipped.
namespace headroom {

using KeypointPairs = std::vector<std::pair<int, int>>;

/// Those that were stated, and those that the names show, as in "left_ear", "leftear" and
/// "L_eye". There is no answer where the names do not tell the sides, as numbers do not.
std::optional<KeypointPairs> mirrorPairsOf(const Skeleton& skeleton);

/// As a user types them: "left_ear=right_ear, left_eye=right_eye", "none", or "auto" for those
/// that the names show.
std::string spellMirrorPairs(const Skeleton& skeleton);
/// Throws unless `text` is in that form and names each keypoint once at most.
Skeleton withMirrorPairs(Skeleton skeleton, std::string_view text);

/// For a shape that has been flipped.
Shape withPairsSwapped(const Shape& shape, const KeypointPairs& pairs);

} // namespace headroom
