#pragma once

#include "engine/dataset/splits.h"
#include "engine/imaging/inspector.h"
#include "engine/options/option.h"

// Finding what is wrong with a project's data, and cutting its splits anew.

namespace headroom {

/// What imports reported, what `healthOf` finds, and what the images show. Boxes are judged at the
/// resolution of the project's latest settings, with `overrides`. Only images that are new or have
/// changed are decoded.
std::vector<Problem> checkProject(const Path& project, const Overrides& overrides,
                                  const Monitor& monitor);

/// Adds what is wrong with the files of a dataset whose images have been inspected.
void checkPixels(const Dataset& dataset, const ImageInspector& inspector,
                 std::vector<Problem>& problems);

/// Deals the train and val images out anew. See `cutValSplit`.
ValSplitResult resplitProject(const Path& project, int seed, const Monitor& monitor);

/// A sentence or two.
std::string describe(const ValSplitResult& cut);

} // namespace headroom
