#pragma once

#include "engine/formats/export.h"

#include <map>

namespace headroom {

struct ProjectContents {
    Path folder;
    Dataset dataset;
    FreeIds freeIds;
};

bool isProject(const Path& folder);
ProjectContents openProject(const Path& project);

struct DatasetSummary {
    struct ClassCount {
        std::string name;
        std::size_t boxes = 0;
    };

    std::size_t images = 0;
    std::size_t unlabelled = 0;
    std::size_t unfinished = 0;
    std::size_t boxes = 0;
    std::vector<ClassCount> classes;
    std::map<Split, std::size_t> splits; ///< Labelled images, for each of `allSplits`.
};

DatasetSummary summarise(const Dataset& dataset);

/// Writes into a new or empty folder, and leaves nothing behind if it fails.
ExportReport exportDataset(const Path& project, const ExportOptions& options, const Path& folder,
                           const Monitor& monitor);

} // namespace headroom
