#pragma once

#include "tests/support/fixtures.h"

namespace headroom::test {

/// Scenes of 128 by 96 pixels in `scratch/images`, first train and then val, whose objects have
/// every part of a shape. A "dart" is a polygon with the keypoints "head" and "tail". A "frame" is
/// a square bitmap with a hole, and has the one keypoint "centre".
Dataset shapedDataset(const Scratch& scratch, int trainImages, int valImages);

/// That as a project, whose folder is returned.
Path shapedProject(const Scratch& scratch, int trainImages, int valImages);

} // namespace headroom::test
