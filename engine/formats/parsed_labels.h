#pragma once

#include "engine/dataset/dataset.h"
#include "engine/dataset/problem.h"

#include <format>

// What label files state, before their images are found and before any check.

namespace headroom {

struct ParsedObject {
    std::string className;
    Annotation annotation; ///< Its `classId` is not set yet.
    /// Names its keypoints, if the file does. Otherwise they go by their order.
    std::shared_ptr<const Skeleton> skeleton;
    /// Its polygon is the four corners of a rotated box, which only pixels can show the angle of.
    bool isOriented = false;
};

/// A problem with one image's labels. It is reported if those labels are used.
struct Remark {
    Problem::Kind kind = Problem::Kind::LeftOutObject;
    std::string message;
    std::optional<Box> where;
    bool hidesAnObject = true; ///< That region, or the whole image without one, is no background.
};

/// What a label file says about one image.
struct ParsedImage {
    enum class Units {
        Pixels, ///< As far as the format goes; the numbers may show otherwise.
        Shares, ///< Of the image's sides. A rotated box has its width and height in them, but not
                ///< its angle.
        OfDeclaredSize, ///< The labels surely span `size`, as a mask of the whole image does.
    };

    Path labelFile;
    /// What the image may be called, likeliest first: names or paths, perhaps another machine's.
    std::vector<std::string> names;
    std::optional<Size> size;
    Split split = Split::None;
    Units units = Units::Pixels;
    std::vector<ParsedObject> objects;
    std::vector<Remark> remarks;
    /// Fetches the image's bytes, if the label file holds them.
    std::function<std::string()> embedded;

    /// Reports an object that cannot be read. `what` is such as "a 'cat' that has no box".
    void leaveOut(std::string_view what, std::optional<Box> where = {})
    {
        remarks.push_back(
            {.message = std::format("left out {}, in '{}'", what, names.front()), .where = where});
    }

    void note(Problem::Kind kind, std::string message, std::optional<Box> where = {})
    {
        remarks.push_back({kind, std::move(message), where, false});
    }
};

/// The classes that a file declares, in its order.
struct ClassList {
    Path file;
    std::vector<ObjectClass> classes;
    /// A class's position is its index, so one with no name holds a place.
    bool hasIndices = false;
};

struct ParsedLabels {
    std::vector<ClassList> classLists;
    std::vector<ParsedImage> images;
    /// Folders of images and files that list images, with the split that the labels give them.
    std::vector<std::pair<Path, Split>> splitSources;
    std::vector<Problem> problems;
};

} // namespace headroom
