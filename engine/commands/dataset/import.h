#pragma once

#include "engine/formats/import.h"

namespace headroom {

struct ImportReport {
    std::string format;
    std::size_t images = 0; ///< New to the project, or given labels.
    std::size_t boxes = 0;
    std::vector<Problem> problems;
    /// Photos with an EXIF rotation, whose labels do not show which frame they are in.
    std::size_t inDoubtfulFrame = 0;
    std::vector<LabelChange> changes; ///< To images that had labels.
    /// All that an import did which replaces labels, so that it can be undone.
    Edit edit;
    Path labelsBefore; ///< A copy of the project's database from before such an import.
};

/// Adds a dataset to a project, which is created if need be. All or nothing.
ImportReport importDataset(const ImportRequest& request, const Path& project,
                           const Monitor& monitor);

/// False for an image, and for a folder with no file that is named like a label file.
bool mayHoldLabels(const Path& path);

} // namespace headroom
