#pragma once

#include "engine/formats/parsed_labels.h"
#include "engine/formats/source.h"
#include "engine/imaging/inspector.h"

// Working out what the numbers of a label file are measured in, and against which picture.

namespace headroom {

/// What an image's boxes say of a declared size that is not the image's. Positive if they were
/// drawn at that size, negative if they were not, and the larger the surer.
int evidenceOfResizing(const ParsedImage& stated, const ImageInfo& image);

/// Whether the labels of a photo describe it as it is stored, without its EXIF rotation. Empty if
/// nothing tells.
std::optional<bool> showsStoredFrame(const ParsedImage& stated, const ImageInfo& image);

/// Takes one image's shapes from the label file's numbers to its upright pixels.
class Coordinates {
public:
    /// `evidence` is the sum of `evidenceOfResizing` over the images that were labelled with it.
    Coordinates(const ParsedImage& stated, const ImageInfo& image, bool isStored,
                const std::string& unitsHint, int evidence);

    Shape operator()(const Shape& shape) const;

    /// What the user should know of it. Empty if there is nothing.
    std::string remark(const std::string& imageName) const;

private:
    Shape fromShares(const Shape& shape) const;

    Size m_frame;
    std::optional<Size> m_declared; ///< If it is another.
    bool m_isTold = false;          ///< By the user or by the format.
    // Tools that convert boxes often forget the other parts.
    bool m_boxesAreShares = false;
    bool m_masksAreShares = false;
    bool m_keypointsAreShares = false;
    bool m_isResized = false;
    Transform m_toUpright;
};

} // namespace headroom
