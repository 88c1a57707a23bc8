#include "engine/formats/image_finder.h"

#include "engine/core/error.h"
#include "engine/imaging/image_file.h"
#include "engine/text/text.h"

#include <algorithm>
#include <ranges>
#include <set>

namespace headroom {
namespace {

using Names = std::vector<std::string>;

bool usuallyHoldsImages(const Path& folder)
{
    static const std::set<std::string> names{"images", "image", "imgs", "img", "jpegimages"};
    const std::string name = caseFolded(toUtf8(folder.filename()));
    return names.contains(name) || splitNamed(name) != Split::None;
}

/// VOC and COCO keep masks under the same names as their pictures.
bool isPicture(const Path& file)
{
    const Path folder = file.parent_path().filename();
    return hasImageExtension(file) && folder != "SegmentationClass" &&
           folder != "SegmentationObject" && !toUtf8(folder).starts_with("panoptic_");
}

/// The image folders beside the root or, failing that, beside its parent.
std::vector<Path> foldersNear(const Path& root)
{
    std::vector<Path> folders;
    std::error_code ignored;
    for (const Path& above : {root.parent_path(), root.parent_path().parent_path()}) {
        for (const fs::directory_entry& entry : fs::directory_iterator(above, ignored)) {
            if (entry.is_directory(ignored) && usuallyHoldsImages(entry.path()) &&
                !isInside(root, entry.path()))
                folders.push_back(entry.path());
        }
        if (!folders.empty())
            break;
    }
    return folders;
}

Names foldersOf(const Path& file)
{
    return split(caseFolded(toUtf8(file.parent_path())), "/");
}

std::ptrdiff_t sharedStart(const auto& a, const auto& b)
{
    return std::ranges::mismatch(a, b).in1 - a.begin();
}

std::ptrdiff_t sharedEnd(const Names& a, const Names& b)
{
    return sharedStart(a | std::views::reverse, b | std::views::reverse);
}

} // namespace

ImageFinder::ImageFinder(const ImportSource& source, const std::optional<Path>& imagesFolder,
                         const std::optional<Path>& home)
    : m_source(source)
{
    if (imagesFolder) {
        if (!fs::is_directory(*imagesFolder))
            throw badInput("there is no such folder of images", *imagesFolder);
        index(filesBelow(fs::canonical(*imagesFolder)), true);
        return;
    }
    index(source.isFolder() ? source.files() : filesBelow(source.root()), source.isFolder());
    if (m_chosen.empty()) {
        for (const Path& folder : foldersNear(home.value_or(source.root())))
            index(filesBelow(folder), false);
    }
}

void ImageFinder::index(const std::vector<Path>& files, bool chosen)
{
    for (const Path& file : files | std::views::filter(isPicture)) {
        m_byStem[caseFolded(toUtf8(file.stem()))].push_back(file);
        m_byFolderAndStem[caseFolded(toUtf8(file.parent_path().filename() / file.stem()))]
            .push_back(file);
        if (chosen)
            m_chosen.push_back(file);
    }
}

bool ImageFinder::knowsStem(const Path& file) const
{
    return !namesakesOf(file.stem()).empty();
}

std::vector<Path> ImageFinder::namesakesOf(const Path& stated) const
{
    // "a.jpg.txt" may label "a.jpg.png" as well as "a.jpg".
    std::vector<std::string> stems{caseFolded(toUtf8(stated.filename()))};
    if (hasImageExtension(stated))
        stems.push_back(caseFolded(toUtf8(stated.stem())));
    const auto lookUp = [&stems](const auto& index, const std::string& prefix) {
        std::vector<Path> files;
        for (const std::string& stem : stems) {
            if (const auto found = index.find(prefix + stem); found != index.end())
                files.insert(files.end(), found->second.begin(), found->second.end());
        }
        return files;
    };
    std::vector<Path> nearer =
        lookUp(m_byFolderAndStem, caseFolded(toUtf8(stated.parent_path().filename())) + '/');
    return nearer.empty() ? lookUp(m_byStem, "") : std::move(nearer);
}

std::vector<Path> ImageFinder::find(const std::string& name, const Path& labelFile,
                                    Split split) const
{
    std::string slashed(trimmed(name));
    std::ranges::replace(slashed, '\\', '/');
    const Path stated = pathFromUtf8(slashed);
    std::vector<Path> candidates = namesakesOf(stated);

    const Names statedFolders = foldersOf(stated);
    const Names labelFolders = foldersOf(labelFile);
    const Split labelSplit = m_source.splitByFolder(labelFile);
    const auto likeness = [&](const Path& image) {
        const Names folders = foldersOf(image);
        return std::tuple(sharedEnd(folders, statedFolders),
                          split != Split::None && m_source.splitByFolder(image) == split,
                          sharedStart(folders, labelFolders), sharedEnd(folders, labelFolders),
                          image.stem() == stated && stated == labelFile.stem(),
                          image.filename() == stated.filename(), image.stem() == stated.filename(),
                          image.parent_path() == labelFile.parent_path());
    };

    // A namesake in another split's folder is another picture, unless the label points there.
    std::erase_if(candidates, [&](const Path& image) {
        const Split imageSplit = m_source.splitByFolder(image);
        return labelSplit != Split::None && imageSplit != Split::None && imageSplit != labelSplit &&
               sharedEnd(foldersOf(image), statedFolders) == 0;
    });
    if (candidates.size() > 1) {
        const auto best = std::ranges::max(candidates | std::views::transform(likeness));
        std::erase_if(candidates, [&](const Path& image) { return likeness(image) != best; });
    }
    return candidates;
}

} // namespace headroom
