#pragma once

#include "engine/core/monitor.h"
#include "engine/dataset/dataset.h"

namespace headroom {

struct ExportReport {
    std::size_t images = 0;
    std::size_t boxes = 0;
    std::vector<std::string> remarks; ///< Sentences on what was left out or converted.
};

struct ExportChoice {
    std::string name;
    std::string title;
};

std::vector<ExportChoice> exportFormats();
std::vector<std::string> exportFormatNames();

/// Writes the labels and copies of the labelled images into `folder`. Other tools would take an
/// unlabelled image for an empty one.
ExportReport writeDataset(const Dataset& dataset, const std::string& format, const Path& folder,
                          const Monitor& monitor);

} // namespace headroom
