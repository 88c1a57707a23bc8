#pragma once

#include "engine/formats/class_table.h"
#include "engine/formats/source.h"
#include "engine/imaging/inspector.h"

namespace headroom {

/// One label file's account of one image, as sound shapes in its upright pixels.
struct PlacedImage {
    Image image; ///< An object's id is its number in the label file.
    Path labelFile;
    bool namesItExactly = false;
    std::vector<Problem> problems; ///< Each repair.
    /// Of the objects whose keypoints have names.
    std::map<ObjectId, std::shared_ptr<const Skeleton>> skeletons;

    /// The objects in the other frame, if the image has an EXIF rotation.
    std::optional<std::vector<Annotation>> otherFrame;
    bool isFrameUnclear = false;
};

/// See `Coordinates` for `evidenceOfResizing`.
PlacedImage placeObjects(ParsedImage stated, const Path& file, const ImageInfo& inspection,
                         const ImportHints& hints, int evidenceOfResizing, ClassTable& classes);

} // namespace headroom
