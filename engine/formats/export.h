#pragma once

#include "engine/core/monitor.h"
#include "engine/dataset/dataset.h"

namespace headroom {

/// Something that a format does to some objects.
struct ExportLoss {
    struct Object {
        Path image;             ///< Below the export's folder.
        std::size_t number = 0; ///< Its place among that image's objects, from 1.
        std::string className;
    };

    /// Stands between a format's title and "of 3 objects", as "cannot hold the keypoints" does.
    std::string what;
    std::vector<Object> objects;
};

struct ExportOptions {
    std::string format;
    /// One of `exportTasks`: what the rows of a YOLO export hold. By default, what most objects
    /// have.
    std::string task;
};

inline const std::vector<std::string> exportTasks{"boxes", "masks", "keypoints", "oriented"};

struct ExportReport {
    std::size_t images = 0;
    std::size_t boxes = 0;
    std::vector<std::string> remarks; ///< Sentences on what was left out or converted.
    std::vector<ExportLoss> losses;
};

struct ExportChoice {
    std::string name;
    std::string title;
};

std::vector<ExportChoice> exportFormats();
std::vector<std::string> exportFormatNames();

/// Writes the labels and copies of the labelled images into `folder`. Other tools would take an
/// unlabelled image for an empty one.
ExportReport writeDataset(const Dataset& dataset, const ExportOptions& options, const Path& folder,
                          const Monitor& monitor);

} // namespace headroom
