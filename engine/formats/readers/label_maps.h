#pragma once

#include "engine/formats/mask_pictures.h"
#include "engine/formats/source.h"

namespace headroom {

/// Whether the values of a dataset's masks stand for classes rather than for objects, going by
/// their names, a list of classes beside them, or the values themselves.
bool seemToBeLabelMaps(const std::vector<MaskPicture>& masks, const ImportSource& source);

} // namespace headroom
