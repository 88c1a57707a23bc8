#pragma once

#include "engine/formats/image_finder.h"
#include "engine/formats/parsed_labels.h"

namespace headroom {

/// What a format's reader may look at. All of it outlives the reader.
struct ReadingContext {
    const ImportSource& source;
    const ImageFinder& finder;
    const std::vector<Path>& files; ///< All that the reader will be given.
    const Monitor& monitor;
    Path video;            ///< The one that the images are frames of, if the user has named one.
    bool isChosen = false; ///< The user has named this format.
};

/// A format only parses. Finding the images and checking the boxes is the same for all of them.
struct LabelFormat {
    /// Adds one file's content to the labels. What it throws costs that file only.
    using FileReader = std::function<void(const Path& file, ParsedLabels& labels)>;

    std::string name;
    std::string title;
    std::vector<std::string> extensions; ///< None for the formats whose labels are pictures.
    bool hasFilePerImage = false;

    /// Whether a file with one of the extensions, whose text begins with `start`, is one of these.
    bool (*recognises)(const Path& file, std::string_view start) = nullptr;

    /// First reads what applies to all files, such as a list of classes, into `shared`.
    FileReader (*readerFor)(const ReadingContext& context, ParsedLabels& shared) = nullptr;

    /// Its files could pass for another format's with the same extension, so it is asked first.
    bool isDistinctive = false;
    /// It is the likeliest meaning of its extension, so it reports a file that no format
    /// recognises.
    bool isDefaultForExtension = false;
    /// Takes out of a dataset's files, all of which it sees, those that it would not read by
    /// themselves.
    void (*dropRedundant)(std::vector<Path>& files) = nullptr;
    /// Whether a file belongs with its labels without being read by itself, as a list of classes
    /// does.
    bool (*isCompanion)(const Path& file) = nullptr;
    /// Where the user has chosen a file that describes a dataset of this format: the label files
    /// that it stands for.
    std::optional<std::vector<Path>> (*filesDescribedBy)(const ImportSource& source) = nullptr;

    bool hasExtension(const std::string& extension) const
    {
        return std::ranges::count(extensions, extension) > 0;
    }
};

/// `readerFor` of a format whose files stand alone.
template <void (*Read)(const ReadingContext&, const Path&, ParsedLabels&)>
LabelFormat::FileReader perFileReader(const ReadingContext& context, ParsedLabels& /*shared*/)
{
    return std::bind_front(Read, std::cref(context));
}

/// Where two hold the same boxes, the earlier is preferred, as it can hold more besides.
const std::vector<LabelFormat>& labelFormats();

/// For a file that is sound as text, but that no reader can make sense of. `reason` may follow
/// "as".
Error unknownFormat(const Path& file, std::string_view reason);

/// Lists the classes in order, beside formats that cannot.
inline constexpr std::string_view classListName = "class_names.txt";

} // namespace headroom
