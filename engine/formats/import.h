#pragma once

#include "engine/core/monitor.h"
#include "engine/dataset/dataset.h"

#include <optional>

namespace headroom {

struct ImportRequest {
    Path source;                       ///< A folder or a label file.
    std::optional<Path> imagesFolder;  ///< Where the images are, if not near the labels.
    std::optional<std::string> format; ///< Detected unless given.
};

struct Imported {
    std::string format;
    Dataset dataset;
    std::vector<Problem> problems;
};

std::vector<std::string> importFormatNames();

/// Reads a dataset without writing anything. One bad file or box is a problem and costs only
/// itself; this throws if nothing at all could be read.
Imported readDataset(const ImportRequest& request, const Monitor& monitor);

} // namespace headroom
