#pragma once

#include "engine/core/monitor.h"
#include "engine/dataset/dataset.h"
#include "engine/system/files.h"

#include <format>

namespace headroom {

struct ExportedImage {
    const Image* image = nullptr;
    Path file; ///< Below the export's folder.
};

/// An export whose images are in place, split by split.
struct ExportContext {
    const Dataset& dataset;
    Path folder;
    std::vector<ExportedImage> copies;
    const Monitor& monitor;

    const std::string& classOf(const Annotation& annotation) const
    {
        return dataset.classWithId(annotation.classId).name;
    }

    /// The path of a file below the folder, whose own folder is created.
    Path prepare(const Path& below) const
    {
        monitor.advance({"Writing labels"});
        createFolder((folder / below).parent_path());
        return folder / below;
    }
};

/// What a format kept besides boxes, classes and splits.
struct ExportedFeatures {
    bool polygons = false;
    bool keypoints = false;
    bool crowd = false;
    bool difficult = false;
};

ExportedFeatures writeCoco(const ExportContext& job);
ExportedFeatures writeCsv(const ExportContext& job);
ExportedFeatures writeCvat(const ExportContext& job);
ExportedFeatures writeLabelMe(const ExportContext& job);
ExportedFeatures writeVoc(const ExportContext& job);
ExportedFeatures writeYolo(const ExportContext& job);

/// A coordinate, without the noise of arithmetic.
inline std::string spelled(double number)
{
    return std::format("{:.10g}", number);
}

} // namespace headroom
