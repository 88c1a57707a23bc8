#pragma once

#include "engine/dataset/edit.h"

// A name is trimmed, and is refused if it is empty or taken.
namespace headroom {

/// `id` must be higher than any that the project has had.
Edit addClass(const Dataset& dataset, ClassId id, std::string_view name);
Edit renameClass(const Dataset& dataset, ClassId id, std::string_view name);
Edit recolourClass(const Dataset& dataset, ClassId id, std::uint32_t colour);
/// `pairs` is as `withMirrorPairs` takes it.
Edit setMirrorPairs(const Dataset& dataset, ClassId id, std::string_view pairs);
/// `formerPlaces` says where each of the new keypoints was in the old skeleton, or is -1 for one
/// that is new. The objects' keypoints follow, and those that have no place are dropped.
Edit setSkeleton(const Dataset& dataset, ClassId id, Skeleton skeleton,
                 const std::vector<int>& formerPlaces);
/// Gives the boxes of `from` to `into`, and removes `from`.
Edit mergeClasses(const Dataset& dataset, ClassId from, ClassId into);
/// With its boxes. Their images stay labelled, so those objects count as background.
Edit deleteClass(const Dataset& dataset, ClassId id);

} // namespace headroom
