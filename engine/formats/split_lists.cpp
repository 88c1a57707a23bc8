#include "engine/formats/split_lists.h"

#include "engine/imaging/image_file.h"
#include "engine/text/text.h"

#include <algorithm>
#include <format>

namespace headroom {
namespace {

/// VOC keeps lists for its other tasks beside those for detection.
bool isForAnotherTask(const Path& list)
{
    const std::string folder = caseFolded(toUtf8(list.parent_path().filename()));
    return folder == "action" || folder == "layout" || folder == "segmentation";
}

std::vector<std::pair<Path, Split>> listsOf(const ImportSource& source, bool ofMasks)
{
    std::vector<Path> files = source.isFolder() ? source.files() : std::vector<Path>();
    if (caseFolded(toUtf8(source.root().filename())) == "annotations")
        std::ranges::copy(filesBelow(source.root().parent_path() / "ImageSets"),
                          std::back_inserter(files));
    std::erase_if(files, std::not_fn(isSplitList));
    const auto isForSegmentation = [](const Path& list) {
        return caseFolded(toUtf8(list.parent_path().filename())) == "segmentation";
    };
    if (ofMasks && std::ranges::any_of(files, isForSegmentation))
        std::erase_if(files, std::not_fn(isForSegmentation));
    else
        std::erase_if(files, isForAnotherTask);
    // The first list to name an image wins, and trainval only says that it is not a test image.
    std::ranges::stable_sort(files, {}, [](const Path& file) {
        return caseFolded(toUtf8(file.stem())).starts_with("trainval");
    });

    std::vector<std::pair<Path, Split>> lists;
    lists.reserve(files.size());
    for (const Path& file : files)
        lists.emplace_back(file, splitNamed(toUtf8(file.stem())));
    return lists;
}

} // namespace

bool isSplitList(const Path& file)
{
    if (!hasExtension(file, ".txt") || splitNamed(toUtf8(file.stem())) == Split::None)
        return false;
    const std::vector<std::string> rows = split(peekText(file), "\n");
    if (rows.empty())
        return toUtf8(file.stem()).find_first_of("0123456789") == std::string::npos;
    const std::vector<std::string> words = split(rows.front(), " \t,");
    return words.size() < 5 || !parseNumber(words.front());
}

bool listsImages(const Path& file)
{
    const std::vector<std::string> rows = split(peekText(file), "\n");
    return !rows.empty() && hasImageExtension(pathFromUtf8(rows.front()));
}

SplitLists::SplitLists(const ImportSource& source, const ImageFinder& finder,
                       std::vector<std::pair<Path, Split>> sources, bool ofMasks,
                       std::vector<Problem>& problems)
{
    std::ranges::copy(listsOf(source, ofMasks), std::back_inserter(sources));
    for (const auto& [path, stated] : sources) {
        if (std::error_code ignored; fs::is_directory(path, ignored)) {
            m_folders.emplace_back(path, stated);
            continue;
        }
        try {
            std::vector<std::string> unknown;
            for (const std::string& name : split(source.text(path), "\n")) {
                const std::vector<Path> images = finder.find(name, path, stated);
                for (const Path& image : images)
                    m_images.emplace(image, stated);
                if (images.empty() && !name.starts_with('#'))
                    unknown.push_back(name);
            }
            if (!unknown.empty())
                problems.push_back(
                    {Problem::Kind::Splits, path,
                     std::format("cannot find {} in this list, such as '{}'",
                                 counted(unknown.size(), "image"), unknown.front())});
        } catch (const Error& error) {
            problems.push_back(Problem::of(Problem::Kind::Splits, error));
        }
    }
    // Of nested folders the innermost decides, and of equal ones the first: train.
    std::ranges::stable_sort(m_folders, std::greater(),
                             [](const auto& folder) { return folder.first.native().size(); });
}

Split SplitLists::splitOf(const Path& image) const
{
    if (const auto listed = m_images.find(image); listed != m_images.end())
        return listed->second;
    const auto folder = std::ranges::find_if(
        m_folders, [&image](const auto& entry) { return isInside(image, entry.first); });
    return folder == m_folders.end() ? Split::None : folder->second;
}

} // namespace headroom
