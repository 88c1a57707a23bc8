#include "engine/formats/recognition.h"

#include "engine/formats/readers/yolo_classes.h"
#include "engine/formats/split_lists.h"
#include "engine/text/text.h"

#include <map>
#include <set>

namespace headroom {

namespace {

bool startsWithAny(const Path& file, std::initializer_list<std::string_view> starts)
{
    return std::ranges::any_of(
        starts, [name = caseFolded(toUtf8(file.filename()))](std::string_view start) {
            return name.starts_with(start);
        });
}

/// COCO's other tasks repeat the objects of `instances_*.json`, or have none.
void dropOtherCocoTasks(std::vector<Path>& files)
{
    const auto isJsonNamed = [](const Path& file, std::initializer_list<std::string_view> starts) {
        return hasExtension(file, ".json") && startsWithAny(file, starts);
    };
    if (std::ranges::any_of(files,
                            [&](const Path& file) { return isJsonNamed(file, {"instances_"}); }))
        std::erase_if(files, [&](const Path& file) {
            return isJsonNamed(file, {"captions_", "person_keypoints_", "panoptic_", "stuff_",
                                      "image_info_", "labels_"});
        });
}

bool accompaniesLabels(const Path& file)
{
    return listsYoloClasses(file) || isSplitList(file) || contains(toUtf8(file), "/ImageSets/") ||
           (hasExtension(file, ".txt") &&
            startsWithAny(file, {"readme", "_readme", "license", "labelmap"})) ||
           contains(toUtf8(file.filename()), "class-descriptions");
}

std::string extensionOf(const Path& file)
{
    return hasExtension(file, ".tsv") ? ".csv" : caseFolded(toUtf8(file.extension()));
}

const LabelFormat* formatNamed(const std::string& name)
{
    return &*std::ranges::find(labelFormats(), name, &LabelFormat::name);
}

const LabelFormat* formatOf(const Path& file, const std::optional<std::string>& wanted)
{
    const std::string extension = extensionOf(file);
    const std::string start = peekText(file);
    // The more particular signs come first.
    for (const std::string& name : {wanted.value_or("labelme"), std::string("labelme"),
                                    std::string("labelstudio"), std::string("dota")}) {
        if (const LabelFormat* format = formatNamed(name);
            format->extension == extension && format->recognises(file, start))
            return format;
    }
    const auto found = std::ranges::find_if(labelFormats(), [&](const LabelFormat& format) {
        return format.extension == extension && format.recognises(file, start);
    });
    return found == labelFormats().end() ? nullptr : &*found;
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
    else if (guessing)
        takers = {formatNamed("voc"), formatNamed("coco"), formatNamed("yolo"), formatNamed("csv")};

    for (const Path& file : strays) {
        const auto taker = std::ranges::find(takers, extensionOf(file), &LabelFormat::extension);
        // Notes among plain images are no reason to refuse them.
        const bool isNote = guessing && source.isFolder() && hasExtension(file, ".txt") &&
                            !finder.chosenImages().empty() && !finder.knowsStem(file);
        if (taker != takers.end() && !isNote && !accompaniesLabels(file))
            found[*taker].push_back(file);
    }
}

} // namespace

const std::vector<LabelFormat>& labelFormats()
{
    static const std::vector<LabelFormat> formats{
        cocoFormat(),     vocFormat(),  cvatFormat(), labelMeFormat(), labelStudioFormat(),
        createMlFormat(), dotaFormat(), yoloFormat(), csvFormat()};
    return formats;
}

std::vector<FormatFiles> recogniseFiles(const ImportSource& source, const ImageFinder& finder,
                                        const std::optional<std::string>& wanted,
                                        const Monitor& monitor)
{
    std::vector<Path> files = filesMeantBy(source);
    const bool onlyYolo = !source.isFolder() && files != source.files();
    std::erase_if(files, [onlyYolo](const Path& file) {
        return onlyYolo ? !hasExtension(file, ".txt")
                        : std::ranges::count(labelFormats(), extensionOf(file),
                                             &LabelFormat::extension) == 0;
    });
    dropOtherCocoTasks(files);

    FilesByFormat found;
    std::vector<Path> strays;
    for (std::int64_t done = 0; const Path& file : files) {
        monitor.advance({"Looking for labels", done++, std::ssize(files)});
        if (const LabelFormat* format = formatOf(file, wanted); !format)
            strays.push_back(file);
        else if (!wanted || format->name == *wanted)
            found[format].push_back(file);
    }
    adoptStrays(strays, source, finder, wanted, found);

    std::vector<FormatFiles> result;
    for (auto& [format, own] : found) {
        std::ranges::sort(own);
        result.push_back({format, std::move(own)});
    }
    return result;
}

} // namespace headroom
