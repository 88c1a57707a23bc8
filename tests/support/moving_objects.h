#pragma once

#include "engine/postprocessing/detection.h"
#include "tests/support/fixtures.h"

#include <opencv2/core/mat.hpp>

// A scene of discs and squares that enter, cross each other and leave.
namespace headroom::test {

inline constexpr Size movingSceneSize{192, 128};
/// After this many frames, all have left and the scene begins again.
inline constexpr int movingSceneFrames = 200;
/// In those frames, by label: discs, then squares.
inline constexpr std::array movingObjectCounts{4, 3};

/// The part of each object that is within the frame, unless that is little.
std::vector<Detection> movingObjectsIn(int frame);
cv::Mat drawMovingScene(int frame);
/// At 25 frames a second.
Path writeMovingScene(const Path& video, int frames);

} // namespace headroom::test
