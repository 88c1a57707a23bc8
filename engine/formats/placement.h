#pragma once

#include "engine/formats/label_format.h"
#include "engine/imaging/inspector.h"

namespace headroom {

/// Gives each class name of an import an id, from 1.
class ClassTable {
public:
    /// The name is trimmed, and loses its control characters. 0 if nothing is left.
    ClassId idOf(std::string_view statedName);
    const std::string& nameOf(ClassId id) const
    {
        return m_names.at(static_cast<std::size_t>(id - 1));
    }

private:
    std::unordered_map<std::string, ClassId> m_ids;
    std::vector<std::string> m_names;
};

/// One label file's account of one image, as sound boxes in its upright pixels.
struct PlacedImage {
    Image image;
    Path labelFile;
    bool namesItExactly = false;
    std::vector<Problem> problems; ///< Each repair.

    /// The boxes in the other frame, if the image has an EXIF rotation and the labels do not show
    /// which frame they are in.
    std::optional<std::vector<Annotation>> otherFrame;
};

/// `frame` is the user's hint, if any.
PlacedImage placeObjects(const ParsedImage& stated, const Path& file, const ImageInfo& inspection,
                         const std::string& frame, ClassTable& classes);

} // namespace headroom
