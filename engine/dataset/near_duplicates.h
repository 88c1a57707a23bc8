#pragma once

#include "engine/dataset/dataset.h"

#include <span>
#include <unordered_set>

// Which images show so much of each other that a model which has learnt one knows the other.
namespace headroom {

/// Each takes in those before it.
enum class DuplicateKind {
    /// Thumbnails that correlate closely, also if one is mirrored or turned, or names that say that
    /// both were made from one photo.
    Copies,
    Frames, ///< Neighbours in a numbered sequence with no change of scene between them.
};

/// Whether a tool has named it as one of the copies that it made of a photo.
bool isNamedAsCopy(const Path& file);

/// The largest share of a project's images that may go to val for being alike.
inline constexpr double largestValGroup = 0.35;

/// For each image, the index of the first that a chain of likenesses leads to. Takes time in step
/// with their number.
///
/// Where whole sequences would leave nothing for val, they are parted at their sharpest changes.
std::vector<std::size_t> clusterDuplicates(std::span<const Image* const> images,
                                           DuplicateKind likeness);

/// The labelled val and test images that are copies of a labelled train image.
std::unordered_set<ImageId> copiesOfTrain(const Dataset& dataset);

/// What the `group` of each is to be. `images` are all of a project's, and have their ids.
std::vector<ImageId> groupsOf(std::span<const Image* const> images);

} // namespace headroom
