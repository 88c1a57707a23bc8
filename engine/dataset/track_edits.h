#pragma once

#include "engine/dataset/edit.h"

// Following objects through the frames of a video.
namespace headroom {

/// From a name such as `frame_000012.jpg`. The frames in one folder are one video.
std::optional<std::int64_t> frameNumberOf(const Image& image);
/// The nearest earlier frame of the same video that has objects. Null if there is none.
const Image* previousKeyFrameOf(const Dataset& dataset, const Image& frame);

/// Copies the objects of one frame that another lacks. Each shares a track id with its copy, and is
/// given one first if it has none.
Edit carryObjectsOver(const Dataset& dataset, ImageId from, ImageId to);
/// For each track in that frame, fills the frames since the last earlier one that has the track.
Edit interpolateTracks(const Dataset& dataset, ImageId keyFrame);

} // namespace headroom
