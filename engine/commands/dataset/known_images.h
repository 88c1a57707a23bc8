#pragma once

#include "engine/formats/import.h"

namespace headroom {

/// Gives the project's path to each imported image that the project has elsewhere: one with the
/// same name and the same bytes. Where the labels `areCorrections`, one of the two is enough if the
/// picture is the same. The imported images must have their fingerprints.
void recogniseKnownImages(ImportedDataset& imported, const Dataset& existing, bool areCorrections,
                          ImageInspector& inspector, const Monitor& monitor);

} // namespace headroom
