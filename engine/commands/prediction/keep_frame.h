#pragma once

#include "engine/commands/prediction/frame_result.h"

namespace headroom {

/// A file that a project can label: the image itself, or a copy of the frame among the project's
/// own images. The frames of one video share a folder there.
Path keepFrame(const FrameResult& result, const Path& project);

} // namespace headroom
