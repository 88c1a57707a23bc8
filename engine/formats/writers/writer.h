#pragma once

#include "engine/core/monitor.h"
#include "engine/formats/export.h"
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
    std::string task; ///< See `ExportOptions`.
    const Monitor& monitor;
    std::vector<ExportedImage> copies;
    std::vector<ExportLoss> losses;

    const ObjectClass& classOf(const Annotation& annotation) const
    {
        return dataset.classWithId(annotation.classId);
    }

    /// The path of a file below the folder, whose own folder is created.
    Path prepare(const Path& below) const;

    /// Notes what the export does to each object that `has` holds for. `what` is as in
    /// `ExportLoss`.
    void lose(std::string what, const std::function<bool(const Image&, const Annotation&)>& has);

    enum class Part { Mask, RotatedBox, Keypoints, Track, Attributes, Crowd, Difficult };
    void cannotHold(std::initializer_list<Part> parts);
};

void writeCoco(ExportContext& job);
void writeCsv(ExportContext& job);
void writeCvat(ExportContext& job);
void writeLabelMaps(ExportContext& job);
void writeLabelMe(ExportContext& job);
void writeVoc(ExportContext& job);
void writeYolo(ExportContext& job);

/// Each class's skeleton, with a name for every keypoint that one of its objects has.
std::map<ClassId, Skeleton> wholeSkeletons(const Dataset& dataset);

/// A coordinate, without the noise of arithmetic.
inline std::string spelled(double number)
{
    return std::format("{:.10g}", number);
}

std::string spelled(const Attributes::mapped_type& attribute);

} // namespace headroom
