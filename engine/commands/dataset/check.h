#pragma once

#include "engine/dataset/problem.h"
#include "engine/dataset/splits.h"
#include "engine/imaging/inspector.h"
#include "engine/options/option.h"

// Finding what is wrong with a project's data, and cutting its splits anew.

namespace headroom {

/// What imports reported, what `healthOf` finds, and what the images show. Boxes are judged at the
/// resolution of the project's latest settings, with `overrides`. Only images that are new or have
/// changed are decoded. The problems are sorted by kind.
std::vector<Problem> checkProject(const Path& project, const Overrides& overrides,
                                  const Monitor& monitor);

/// Adds what is wrong with the files of a dataset whose images have been inspected.
void checkPixels(const Dataset& dataset, const ImageInspector& inspector,
                 std::vector<Problem>& problems);

/// Sets the bands that a project's TIFFs are read by, and the levels that suit those. With none,
/// the files' own tags decide again.
PixelMapping chooseBands(const Path& project, const std::optional<Bands>& bands,
                         const Monitor& monitor);
/// Throws unless one of the inspected `images` has the `bands`, if there are any.
void requireBands(const std::vector<Image>& images, const ImageInspector& inspector,
                  const std::optional<Bands>& bands);

/// Deals the train and val images out anew. See `cutValSplit`.
ValSplitResult resplitProject(const Path& project, int seed, const Monitor& monitor);

/// A sentence or two.
std::string describe(const ValSplitResult& cut);

} // namespace headroom
