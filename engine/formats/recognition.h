#pragma once

#include "engine/core/monitor.h"
#include "engine/formats/image_finder.h"
#include "engine/formats/label_format.h"

namespace headroom {

struct FormatFiles {
    const LabelFormat* format = nullptr;
    std::vector<Path> files;
};

struct RecognisedFiles {
    std::vector<FormatFiles> labels;
    std::vector<Problem> problems; ///< Of the files that are neither labels nor images.
};

/// The source's label files by format, or those of `wanted` alone. A file that no format
/// recognises, such as a damaged or empty one, goes to a format with its extension, so that the
/// reader reports it. Pictures of masks count only where there are no other labels.
RecognisedFiles recogniseFiles(const ImportSource& source, const ImageFinder& finder,
                               const std::optional<std::string>& wanted, const Monitor& monitor);

} // namespace headroom
