#pragma once

#include "engine/core/error.h"
#include "engine/formats/source.h"

#include <cmath>
#include <functional>
#include <string>
#include <vector>

namespace headroom {

/// An object as a label file states it, before any check.
struct StatedObject {
    std::string className;
    Annotation annotation; ///< Its `classId` is not set yet.
};

/// What a label file says about one image.
struct StatedImage {
    Path labelFile;
    /// What the image may be called, likeliest first: names or paths, perhaps another machine's.
    std::vector<std::string> names;
    std::optional<Size> size;
    Split split = Split::None;
    bool normalised = false; ///< Coordinates are shares of the image's sides rather than pixels.
    std::vector<StatedObject> objects;
    bool lostObjects = false; ///< The file had more, which could not be read.
};

/// Empty unless both are numbers that a size could be.
inline std::optional<Size> statedSize(double width, double height)
{
    if (std::abs(width) < 1e9 && std::abs(height) < 1e9)
        return Size{static_cast<int>(width), static_cast<int>(height)};
    return std::nullopt;
}

struct StatedLabels {
    std::vector<std::string> classes; ///< In the order that the files declare, if they do.
    std::vector<StatedImage> images;
    /// Folders of images and files that list images, with the split that the labels give them.
    std::vector<std::pair<Path, Split>> splitSources;
    std::vector<Problem> problems;
};

/// A format only parses. Finding the images and checking the boxes is the same for all of them.
class LabelFormat {
public:
    virtual ~LabelFormat() = default;

    virtual std::string name() const = 0;

    struct Survey {
        std::vector<Path> files;
        /// False if they merely have the right extension, as damaged or empty label files would.
        bool recognised = false;
    };

    /// The files of `source` that this format would read.
    virtual Survey survey(const Source& source) const = 0;

    /// Adds one file's content to the labels. What it throws costs that file only.
    using FileReader = std::function<void(const Path& file)>;

    /// First reads what applies to all files, such as a list of classes. Both arguments must
    /// outlive the result.
    virtual FileReader readerFor(const Source& source, StatedLabels& labels) const = 0;
};

const LabelFormat& vocFormat();
const LabelFormat& cocoFormat();
const LabelFormat& yoloFormat();

} // namespace headroom
