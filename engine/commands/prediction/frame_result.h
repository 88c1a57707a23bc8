#pragma once

#include "engine/core/path.h"
#include "engine/postprocessing/detection.h"

#include <functional>

namespace headroom {

/// What a model found in an image, or in a frame of a video.
struct FrameResult {
    Path file;
    Path name; ///< Below the folder that was given, or the file's own name; unique in a request.
    Size size;
    std::vector<Detection> detections;
    std::vector<std::int64_t> trackIds; ///< Of each detection, if they are tracked.
    std::optional<std::int64_t> frame;  ///< From 0, in a video.
    double seconds = 0;
    double framesPerSecond = 0;
};

using FrameReceiver = std::function<void(const FrameResult&)>;

} // namespace headroom
