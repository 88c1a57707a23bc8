#pragma once

#include "engine/core/monitor.h"
#include "engine/dataset/dataset.h"

namespace headroom {

/// Two classes of which each is the other's mirror image, such as left and right arrows, if there
/// are any. It goes by the pixels of some training objects of each class: mirrored, those of such
/// a pair come to look most like the other class's.
std::optional<std::pair<ClassId, ClassId>> findMirrorClasses(const Dataset& dataset,
                                                             const Monitor& monitor);

} // namespace headroom
