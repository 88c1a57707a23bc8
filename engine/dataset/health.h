#pragma once

#include "engine/core/monitor.h"
#include "engine/dataset/dataset.h"
#include "engine/dataset/problem.h"

namespace headroom {

/// Pairs of classes whose names differ only in case, spaces, a plural or a slip of one letter. The
/// one with fewer boxes comes first.
std::vector<std::pair<ClassId, ClassId>> twinClasses(const Dataset& dataset);

/// Whether so many of the images are missing or unusable that a drive or a folder is the likely
/// cause, and going on without them would be no service.
inline bool areManyLost(std::size_t lost, std::size_t images)
{
    return lost > 0 && (lost == images || (lost >= 3 && 10 * lost > images));
}

/// The same for a run's images. Val is a small part of those, but a run cannot do without it
/// either.
bool areManyLost(const Dataset& dataset, const std::function<bool(const Image&)>& isLost);

/// What would spoil a training, as far as the labels show it. `size` is the longest side that
/// images are resized to, or 0 for none. A problem of a class has no file.
std::vector<Problem> healthOf(const Dataset& dataset, int size, const Monitor& monitor);

} // namespace headroom
