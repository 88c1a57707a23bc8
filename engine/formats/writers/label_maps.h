#pragma once

#include "engine/core/path.h"
#include "engine/geometry/label_map.h"

namespace headroom {

/// A grey PNG of the labels, with 255 for what is ignored. From 255 classes on it has 16 bits, and
/// 65,535 for that.
void writeLabelMap(const Path& file, const LabelMap& map, std::size_t classes);

/// The list that names the labels of the maps in `folder`.
void writeLabelMapClasses(const Path& folder, const std::vector<std::string>& classes,
                          bool withBackground);

} // namespace headroom
