#pragma once

#include "engine/dataset/problem.h"

// Telling pictures from other files, and accounting for those that are passed over.

namespace headroom {

/// By its extension or, where that says nothing, by its first bytes.
bool isImageFile(const Path& file);

/// Whether it is a kind of picture that Headroom cannot decode, such as a camera's raw file.
bool isUnreadablePicture(const Path& file);

/// One problem for each kind of file, with their number. Notes, scripts and the like are no data,
/// and get none.
std::vector<Problem> reportUnread(const std::vector<Path>& files);

/// The photos below `folder`, without pictures of masks. The other files get a notice for each
/// kind.
std::vector<Path> imagesBelow(const Path& folder, const Monitor& monitor);

} // namespace headroom
