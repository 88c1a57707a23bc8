#pragma once

#include "engine/core/error.h"
#include "engine/formats/source.h"
#include "engine/text/text.h"

#include <cmath>
#include <format>
#include <functional>
#include <string>
#include <vector>

namespace headroom {

/// An object as a label file states it, before any check.
struct ParsedObject {
    std::string className;
    Annotation annotation; ///< Its `classId` is not set yet.
};

/// What a label file says about one image.
struct ParsedImage {
    Path labelFile;
    /// What the image may be called, likeliest first: names or paths, perhaps another machine's.
    std::vector<std::string> names;
    std::optional<Size> size;
    Split split = Split::None;
    bool normalised = false; ///< Coordinates are shares of the image's sides rather than pixels.
    std::vector<ParsedObject> objects;
    /// The objects that had to be left out: where each is, or nothing if that cannot be read.
    std::vector<std::optional<Box>> dropped;
    /// Fetches the image's bytes, if the label file holds them.
    std::function<std::string()> embedded;
};

/// Empty unless both are numbers that a size could be.
inline std::optional<Size> statedSize(double width, double height)
{
    if (std::abs(width) < 1e9 && std::abs(height) < 1e9)
        return Size{static_cast<int>(width), static_cast<int>(height)};
    return std::nullopt;
}

inline Box boxAround(Point centre, double width, double height)
{
    return Box::spanning({centre.x - width / 2, centre.y - height / 2},
                         {centre.x + width / 2, centre.y + height / 2});
}

/// Whether a line that cannot be read was meant as an object, and is no heading or remark.
inline bool looksLikeAnObject(std::string_view line)
{
    return std::ranges::count_if(split(line, " \t,;"), [](const std::string& word) {
               return parseNumber(word).has_value();
           }) >= 2;
}

/// From COCO's number, whatever it is.
inline int visibilityOf(double stated)
{
    return (stated > 0 ? 1 : 0) + (stated > 1 ? 1 : 0);
}

struct ParsedLabels {
    std::vector<std::string> classes; ///< In the order that the files declare, if they do.
    std::vector<ParsedImage> images;
    /// Folders of images and files that list images, with the split that the labels give them.
    std::vector<std::pair<Path, Split>> splitSources;
    std::vector<Problem> problems;

    /// Reports an object that cannot be read. `what` is such as "a 'cat' that has no box".
    void leaveOut(ParsedImage& image, std::string_view what, std::optional<Box> where = {})
    {
        problems.push_back(
            {image.labelFile, std::format("left out {}, in '{}'", what, image.names.front())});
        image.dropped.push_back(where);
    }
};

inline bool startsWithAny(const Path& file, std::initializer_list<std::string_view> starts)
{
    return std::ranges::any_of(
        starts, [name = caseFolded(toUtf8(file.filename()))](std::string_view start) {
            return name.starts_with(start);
        });
}

/// A format only parses. Finding the images and checking the boxes is the same for all of them.
struct LabelFormat {
    /// Adds one file's content to the labels. What it throws costs that file only.
    using FileReader = std::function<void(const Path& file, ParsedLabels& labels)>;

    std::string name;
    std::string title;
    std::string extension;
    bool hasFilePerImage = false;

    /// Whether a file with the extension, whose text begins with `start`, is one of these.
    bool (*recognises)(const Path& file, std::string_view start) = nullptr;

    /// First reads what applies to all files, such as a list of classes, into `shared`. `source`
    /// must outlive the result.
    FileReader (*readerFor)(const ImportSource& source, ParsedLabels& shared) = nullptr;

    /// Its files could pass for another format's with the same extension, so it is asked first.
    bool isDistinctive = false;
    /// It is the likeliest meaning of its extension, so it reports a file that no format
    /// recognises.
    bool isDefaultForExtension = false;
    /// Takes out of a dataset's files, all of which it sees, those that would only repeat its
    /// others.
    void (*dropRedundant)(std::vector<Path>& files) = nullptr;
    /// Whether a file belongs with its labels without holding any, as a list of classes does.
    bool (*isCompanion)(const Path& file) = nullptr;
    /// Where the user has chosen a file that describes a dataset of this format: the label files
    /// that it stands for.
    std::optional<std::vector<Path>> (*filesDescribedBy)(const ImportSource& source) = nullptr;
};

/// `readerFor` of a format whose files stand alone.
template <void (*Read)(const ImportSource&, const Path&, ParsedLabels&)>
LabelFormat::FileReader perFileReader(const ImportSource& source, ParsedLabels& /*shared*/)
{
    return std::bind_front(Read, std::cref(source));
}

/// Where two hold the same boxes, the earlier is preferred, as it can hold more besides.
const std::vector<LabelFormat>& labelFormats();

/// Lists the classes in order, beside formats that cannot.
inline constexpr std::string_view classListName = "class_names.txt";

} // namespace headroom
