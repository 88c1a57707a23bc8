#pragma once

#include "engine/dataset/dataset.h"

namespace headroom {

/// A run's frozen copy of the labels: a header line, then one JSON line per image, so that
/// reading it takes little more memory than the labels themselves.
///
/// Paths of images below `base` are stored relative to the snapshot, so that a project which
/// holds both its images and its runs can be moved.
void writeSnapshot(const Path& file, const Dataset& dataset, const Path& base);
Dataset readSnapshot(const Path& file);
/// Reads only the first line.
std::vector<ObjectClass> readSnapshotClasses(const Path& file);

} // namespace headroom
