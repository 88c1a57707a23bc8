#include "engine/formats/recognition.h"

#include "engine/formats/split_lists.h"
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
    const auto precedence = [&wanted](const LabelFormat& format) {
        return std::pair(format.name == wanted, format.isDistinctive);
    };
    const LabelFormat* found = nullptr;
    for (const LabelFormat& format : labelFormats()) {
        if (format.extension == extension && (!found || precedence(format) > precedence(*found)) &&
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
        return std::ranges::count(labelFormats(), extensionOf(file), &LabelFormat::extension) == 0;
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
        const auto taker = std::ranges::find(takers, extensionOf(file), &LabelFormat::extension);
        // Notes among plain images are no reason to refuse them.
        const bool isNote = guessing && source.isFolder() && hasExtension(file, ".txt") &&
                            !finder.chosenImages().empty() && !finder.knowsStem(file);
        if (taker != takers.end() && !isNote && !accompaniesLabels(file))
            found[*taker].push_back(file);
    }
}

} // namespace

std::vector<FormatFiles> recogniseFiles(const ImportSource& source, const ImageFinder& finder,
                                        const std::optional<std::string>& wanted,
                                        const Monitor& monitor)
{
    const std::vector<Path> files = candidateFiles(source);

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
