#pragma once

#include "engine/geometry/shape.h"

#include <string>

namespace headroom {

/// The keypoints that the objects of a class have. The pairs are indices into `names`. An object
/// may have fewer keypoints than there are names, and the rest are then not labelled.
struct Skeleton {
    std::vector<std::string> names;
    std::vector<std::pair<int, int>> edges;
    std::vector<std::pair<int, int>> mirrorPairs; ///< They change places when an image is flipped.
    /// Someone has said that no keypoints change places, which an empty `mirrorPairs` does not.
    bool hasNoMirrorPairs = false;

    /// Names any of the first `count` keypoints that have no name by their numbers, from 1.
    void nameUpTo(std::size_t count);
    /// Drops the pairs that are no two different keypoints.
    void dropUnsoundPairs();

    /// Takes in what `other` has and this lacks, going by the names. Nothing of its own moves.
    /// Returns where each keypoint of `other` is here.
    std::vector<int> absorb(const Skeleton& other);

    bool operator==(const Skeleton&) const = default;
};

/// The keypoints of all classes in one list, where those of the same name share a place. A network
/// has an output channel for each.
struct KeypointChannels {
    std::vector<std::string> names;
    std::vector<std::vector<int>> byClass; ///< The channel of each keypoint.

    static KeypointChannels of(const std::vector<Skeleton>& skeletons);
};

/// The ends of each of the `edges` that joins two labelled keypoints of the shape.
std::vector<std::pair<Point, Point>> bonesOf(const Shape& shape,
                                             const std::vector<std::pair<int, int>>& edges);

/// With its keypoints moved to the `places` that `Skeleton::absorb` gave.
Shape withKeypointsAt(const Shape& shape, const std::vector<int>& places);

} // namespace headroom
