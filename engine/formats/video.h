#pragma once

#include "engine/core/monitor.h"

#include <optional>

namespace headroom {

/// Goes by the extension.
bool isVideo(const Path& file);

/// Writes `frame_000000.jpg` and so on, numbered as in the video. Without `every`, it takes two
/// frames a second, and about ten from a short clip.
///
/// `headroom-video` does the work, so that the video libraries neither slow the start of the other
/// programs nor take them down.
void extractFrames(const Path& video, const Path& folder, std::optional<int> every,
                   const Monitor& monitor);

} // namespace headroom
