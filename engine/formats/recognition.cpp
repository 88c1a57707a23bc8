#include "engine/formats/recognition.h"

#include "engine/formats/file_kinds.h"
#include "engine/formats/readers/label_maps.h"
#include "engine/formats/readers/legend.h"
#include "engine/formats/split_lists.h"
#include "engine/formats/stated_values.h"
#include "engine/imaging/image_file.h"
#include "engine/system/parallel.h"
#include "engine/text/text.h"

#include <map>
#include <set>

namespace headroom {

namespace {

bool accompaniesLabels(const Path& file)
{
    const auto claims = [&file](const LabelFormat& format) {
        return format.isCompanion && format.isCompanion(file);
    };
    return isSplitList(file) || std::ranges::any_of(labelFormats(), claims) ||
           (hasExtension(file, ".txt") &&
            startsWithAny(file, {"readme", "_readme", "license", "labelmap"}));
}

const LabelFormat* formatNamed(const std::string& name)
{
    return &*std::ranges::find(labelFormats(), name, &LabelFormat::name);
}

const LabelFormat* formatOf(const Path& file, const std::optional<std::string>& wanted)
{
    const std::string extension = extensionOf(file);
    const std::string start = peekText(file);
    const auto precedence = [&wanted](const LabelFormat& format) {
        return std::pair(format.name == wanted, format.isDistinctive);
    };
    const LabelFormat* found = nullptr;
    for (const LabelFormat& format : labelFormats()) {
        if (format.hasExtension(extension) && (!found || precedence(format) > precedence(*found)) &&
            format.recognises(file, start))
            found = &format;
    }
    return found;
}

std::vector<Path> candidateFiles(const ImportSource& source)
{
    for (const LabelFormat& format : labelFormats()) {
        if (const auto described =
                format.filesDescribedBy ? format.filesDescribedBy(source) : std::nullopt)
            return *described;
    }
    std::vector<Path> files = source.files();
    std::erase_if(files, [](const Path& file) {
        return std::ranges::none_of(labelFormats(),
                                    [extension = extensionOf(file)](const LabelFormat& format) {
                                        return format.hasExtension(extension);
                                    });
    });
    for (const LabelFormat& format : labelFormats()) {
        if (format.dropRedundant)
            format.dropRedundant(files);
    }
    return files;
}

using FilesByFormat = std::map<const LabelFormat*, std::vector<Path>>;

void adoptStrays(const std::vector<Path>& strays, const ImportSource& source,
                 const ImageFinder& finder, const std::optional<std::string>& wanted,
                 FilesByFormat& found)
{
    std::vector<const LabelFormat*> takers;
    for (const auto& [format, files] : found)
        takers.push_back(format);
    const bool guessing = takers.empty() && !wanted;
    if (wanted)
        takers = {formatNamed(*wanted)};
    for (const LabelFormat& format : labelFormats()) {
        if (guessing && format.isDefaultForExtension)
            takers.push_back(&format);
    }

    for (const Path& file : strays) {
        const auto taker = std::ranges::find_if(takers, [&file](const LabelFormat* format) {
            return format->hasExtension(extensionOf(file));
        });
        // Notes among plain images are no reason to refuse them.
        const bool isNote = source.isFolder() && hasExtension(file, ".txt") &&
                            !finder.chosenImages().empty() && !finder.knowsStem(file);
        if (taker != takers.end() && !(isNote && (guessing || listsImages(file))) &&
            !accompaniesLabels(file))
            found[*taker].push_back(file);
    }
}

/// The first mask of each photo stands for all of them.
std::vector<Path> firstMasksOf(const std::vector<MaskPicture>& masks, const ImageFinder& finder)
{
    std::vector<Path> files;
    std::set<std::vector<Path>> photos;
    for (const MaskPicture& mask : masks) {
        if (photos.insert(finder.find(mask.photo, mask.file, Split::None)).second)
            files.push_back(mask.file);
    }
    return files;
}

std::vector<Problem> reportOthers(const ImageFinder& finder, const std::unordered_set<Path>& known,
                                  bool readsMasks)
{
    std::vector<Path> pictures;
    for (const MaskPicture& mask : readsMasks ? std::vector<MaskPicture>() : finder.masks())
        pictures.push_back(mask.file);
    std::vector<Path> unread;
    std::vector<Problem> problems;
    for (const Path& file : finder.otherFiles()) {
        if (known.contains(file) || accompaniesLabels(file))
            continue;
        if (hasImageExtension(file))
            pictures.push_back(file);
        else if (hasExtension(file, ".txt") && listsImages(file))
            problems.push_back({Problem::Kind::Splits, file,
                                "this is a list of images, but it was not used for the splits, as "
                                "only lists that are called train, val or test are"});
        else
            unread.push_back(file);
    }
    if (!pictures.empty())
        problems.push_back(
            {Problem::Kind::UnreadFile, pictures.front(),
             std::format(
                 "{} not read, such as this one{}",
                 counted(pictures.size(), "picture of masks was", "pictures of masks were"),
                 readsMasks || finder.masks().empty()
                     ? ""
                     : "; to import the masks as the labels, choose the format for "
                       "label maps (--format masks) or for instance masks (--format instances)")});
    append(problems, reportUnread(unread));
    return problems;
}

} // namespace

RecognisedFiles recogniseFiles(const ImportSource& source, const ImageFinder& finder,
                               const std::optional<std::string>& wanted, const Monitor& monitor)
{
    const std::vector<Path> files = candidateFiles(source);
    if (wanted == "images")
        return {{}, reportOthers(finder, {files.begin(), files.end()}, false)};
    std::vector<const LabelFormat*> formats(files.size());
    forEachInParallel(files.size(), "Looking for labels", monitor,
                      [&](std::size_t index) { formats[index] = formatOf(files[index], wanted); });

    FilesByFormat found;
    std::vector<Path> strays;
    std::unordered_set<Path> known;
    for (auto format = formats.begin(); const Path& file : files) {
        if (!*format)
            strays.push_back(file);
        else if (!wanted || (*format)->name == *wanted)
            found[*format].push_back(file);
        else
            known.insert(file);
        ++format;
    }
    const bool readsMasks = found.empty() && !finder.masks().empty() &&
                            (!wanted || formatNamed(*wanted)->extensions.empty());
    if (readsMasks && (wanted ? wanted == "masks" : seemToBeLabelMaps(finder.masks(), source)))
        found[formatNamed("masks")] = firstMasksOf(picturesOfClasses(finder.masks()), finder);
    else if (readsMasks)
        found[formatNamed("instances")] = firstMasksOf(picturesOfObjects(finder.masks()), finder);
    if (readsMasks)
        std::ranges::copy_if(strays, std::inserter(known, known.end()), Legend::mayBeIn);
    adoptStrays(strays, source, finder, wanted, found);

    RecognisedFiles result;
    for (auto& [format, own] : found) {
        known.insert(own.begin(), own.end());
        std::ranges::sort(own);
        result.labels.push_back({format, std::move(own)});
    }
    result.problems = reportOthers(finder, known, readsMasks);
    return result;
}

} // namespace headroom
