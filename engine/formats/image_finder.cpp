#include "engine/formats/image_finder.h"

#include "engine/core/error.h"
#include "engine/core/qt_strings.h"
#include "engine/formats/file_kinds.h"
#include "engine/imaging/image_file.h"
#include "engine/text/text.h"

#include <QRegularExpression>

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

/// VOC and COCO keep such pictures under the same names as their photos.
bool holdsLabelMaps(const Path& folder)
{
    const std::string name = toUtf8(folder.filename());
    return name == "SegmentationClass" || name == "SegmentationObject" ||
           name.starts_with("panoptic_");
}

bool isDrawingWord(const std::string& word)
{
    static const std::set<std::string> words{
        "viz",      "preview", "previews", "overlay", "overlays",   "annotated", "drawn",
        "rendered", "debug",   "boxes",    "bboxes",  "thumbnails", "thumbs"};
    return words.contains(word) || contains(word, "visuali");
}

/// Going by the two folders above it, unless the path of `other` has a folder of the same name.
bool liesAmongDrawnCopies(const Path& image, const Path& other)
{
    return std::ranges::any_of(
        std::array{image.parent_path(), image.parent_path().parent_path()},
        [&other](const Path& folder) {
            return std::ranges::any_of(wordsOf(folder.filename()), isDrawingWord) &&
                   std::find(other.begin(), other.end(), folder.filename()) == other.end();
        });
}

/// As it was before an upload encoded it and replaced its spaces.
std::string plainName(const std::string& name)
{
    std::string plain = caseFolded(contains(name, "%") ? percentDecoded(name) : name);
    std::ranges::replace_if(plain, [](char letter) { return letter == ' ' || letter == '+'; }, '_');
    return plain;
}

/// Label Studio puts eight hexadecimal digits before a name, and other tools a whole UUID. A date
/// is part of the name.
std::string withoutUploadPrefix(const std::string& plain)
{
    constexpr std::size_t digits = 8;
    static const QRegularExpression prefix(
        "^(?!(19|20)\\d\\d[01]\\d[0-3]\\d)[0-9a-f]{8}((-[0-9a-f]{4}){3}-[0-9a-f]{12}[-_]|-|__)");
    return plain.find_first_not_of("0123456789abcdef") == digits
               ? toQString(plain).remove(prefix).toStdString()
               : plain;
}

void addFrom(const auto& index, const std::string& key, std::vector<Path>& files)
{
    if (const auto found = index.find(key); found != index.end())
        files.insert(files.end(), found->second.begin(), found->second.end());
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

std::string folderNameOf(const Path& file)
{
    return caseFolded(toUtf8(file.parent_path().filename()));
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
    std::vector<Path> candidates;
    if (const std::optional<Path>& masks = source.hints().masksFolder) {
        takeGivenMasks(*masks, imagesFolder.value_or(source.root()));
        return;
    }
    if (imagesFolder) {
        if (!fs::is_directory(*imagesFolder))
            throw badInput("there is no such folder of images", *imagesFolder);
        const Path root = fs::canonical(*imagesFolder);
        for (const Path& image : takeMasks(sortOut(filesBelow(root), root, true)))
            index(image, true);
        // Label files among the images are not what the user asked for.
        std::erase_if(m_others, [&source](const Path& file) {
            return !isUnreadablePicture(file) && !isInside(file, source.path());
        });
        // What the source holds besides is meant as labels.
        for (const Path& file : source.files()) {
            if (!isInside(file, root))
                (isImageFile(file) ? candidates : m_others).push_back(file);
        }
        takeMasks(candidates);
        return;
    }
    const bool chosen = source.isFolder();
    candidates =
        sortOut(chosen ? source.files() : filesBelow(source.root()), source.root(), chosen);
    for (const Path& image : takeMasks(candidates))
        index(image, chosen);
    if (!candidates.empty())
        std::ranges::sort(m_chosen);
    if (!chosen)
        m_masks.clear();
    if (m_chosen.empty()) {
        for (const Path& folder : foldersNear(home.value_or(source.root()))) {
            for (const Path& image : sortOut(filesBelow(folder), folder, false))
                index(image, false);
        }
    }
}

std::vector<Path> ImageFinder::sortOut(const std::vector<Path>& files, const Path& root,
                                       bool chosen)
{
    std::vector<Path> candidates;
    Path folder;
    bool isFolderOfMasks = false;
    const auto mayBeMask = [&](const Path& file) {
        return isFolderOfMasks || speaksOfMasks(file.stem());
    };
    for (const Path& file : files) {
        if (Path own = file.parent_path(); own.native() != folder.native()) {
            folder = std::move(own);
            isFolderOfMasks = holdsMasksByName(folder, root);
        }
        const bool isImage = isImageFile(file);
        if (!isImage && isUnreadablePicture(file))
            m_unreadable[caseFolded(toUtf8(file.stem()))].push_back(file);

        if (isImage && mayBeMask(file))
            candidates.push_back(file);
        else if (isImage && !holdsLabelMaps(folder))
            index(file, chosen);
        else if (chosen)
            m_others.push_back(file);
    }
    return candidates;
}

void ImageFinder::takeGivenMasks(const Path& masksFolder, const Path& photosFolder)
{
    for (const Path& folder : {masksFolder, photosFolder}) {
        if (!fs::is_directory(folder))
            throw badInput("there is no such folder", folder);
    }
    const Path ofMasks = fs::canonical(masksFolder);
    const Path root = fs::canonical(photosFolder);
    if (isInside(root, ofMasks))
        throw badInput("this folder of label maps holds the photos too", masksFolder,
                       "name a folder that holds only the label maps, or none");
    std::vector<Path> files = filesBelow(root);
    std::erase_if(files, [&ofMasks](const Path& file) { return isInside(file, ofMasks); });
    for (const Path& image : takeMasks(sortOut(files, root, true)))
        index(image, true);
    for (const MaskPicture& other : std::exchange(m_masks, {}))
        m_others.push_back(other.file);

    files = filesBelow(ofMasks);
    std::erase_if(files, std::not_fn(isImageFile));
    for (auto file = files.begin();
         const std::optional<MaskPicture>& mask : pairedWithPhotos(files)) {
        if (mask)
            m_masks.push_back(*mask);
        else
            m_others.push_back(*file);
        ++file;
    }
}

std::vector<std::optional<MaskPicture>>
ImageFinder::pairedWithPhotos(const std::vector<Path>& pictures) const
{
    const auto isPhotoStem = [this](const std::string& stem) {
        return m_byStem.contains(caseFolded(stem));
    };
    std::unordered_map<std::string, std::optional<std::string>> byDigits;
    for (const auto& [stem, files] : pictures.empty() ? Index() : m_byStem) {
        if (const auto [entry, isNew] = byDigits.emplace(digitsOf(stem), stem);
            !isNew || entry->first.empty())
            entry->second.reset();
    }
    std::vector<std::optional<MaskPicture>> masks;
    masks.reserve(pictures.size());
    for (const Path& file : pictures)
        masks.push_back(asMaskPicture(file, isPhotoStem, [&byDigits](const std::string& digits) {
            return byDigits[digits];
        }));
    return masks;
}

std::vector<Path> ImageFinder::takeMasks(const std::vector<Path>& candidates)
{
    const std::vector<std::optional<MaskPicture>> masks = pairedWithPhotos(candidates);
    // A few looks for each name of a folder are enough to tell masks from photos of people in
    // masks.
    constexpr int mostLooks = 5;
    std::map<Path, int> looks;
    std::set<Path> foldersOfMasks;
    for (auto mask = masks.begin(); const Path& file : candidates) {
        const Path folder = file.parent_path().filename();
        if (*mask++ && !foldersOfMasks.contains(folder) && ++looks[folder] <= mostLooks &&
            looksLikeMask(file))
            foldersOfMasks.insert(folder);
    }
    std::vector<Path> photos;
    for (auto mask = masks.begin(); const Path& file : candidates) {
        const bool isAmongMasks = foldersOfMasks.contains(file.parent_path().filename());
        if (*mask && isAmongMasks)
            m_masks.push_back(**mask);
        else if (holdsLabelMaps(file.parent_path()) || (isAmongMasks && looksLikeMask(file)))
            m_others.push_back(file); // A mask whose photo is missing is still no photo.
        else
            photos.push_back(file);
        ++mask;
    }
    return photos;
}

void ImageFinder::index(const Path& image, bool chosen)
{
    const std::string stem = caseFolded(toUtf8(image.stem()));
    std::vector<Path>& namesakes = m_byStem[stem];
    namesakes.push_back(image);
    if (namesakes.size() == 2)
        m_byFolderAndStem[folderNameOf(namesakes.front()) + '/' + stem].push_back(
            namesakes.front());
    if (namesakes.size() >= 2)
        m_byFolderAndStem[folderNameOf(image) + '/' + stem].push_back(image);
    for (const std::string& plain :
         std::set{plainName(stem), withoutUploadPrefix(plainName(stem))}) {
        if (plain != stem)
            m_byPlainStem[plain].push_back(image);
    }
    if (chosen)
        m_chosen.push_back(image);
}

std::optional<Path> ImageFinder::originalOf(const Path& image,
                                            const std::unordered_set<Path>& originals) const
{
    const std::string stem = caseFolded(toUtf8(image.stem()));
    const std::size_t gap = stem.find_last_of("_-.");
    const std::string ending = gap == std::string::npos ? "" : stem.substr(gap + 1);
    const bool isNamedSo = isDrawingWord(ending) || ending == "vis";
    // "vis" is also the visible light beside a thermal image, so it never decides which one is
    // labelled.
    const bool liesInVis = image.parent_path().filename() == "vis";
    if (!isNamedSo && !liesInVis && !liesAmongDrawnCopies(image, {}))
        return std::nullopt;
    std::vector<Path> namesakes;
    addFrom(m_byStem, isNamedSo ? stem.substr(0, gap) : stem, namesakes);
    const auto original = std::ranges::find_if(namesakes, [&](const Path& other) {
        return originals.contains(other) &&
               (isNamedSo || liesInVis || liesAmongDrawnCopies(image, other));
    });
    return original == namesakes.end() ? std::nullopt : std::optional(*original);
}

std::optional<Path> ImageFinder::findUnreadable(const std::string& name) const
{
    const Path stated = pathFromUtf8(caseFolded(name));
    std::vector<Path> files;
    addFrom(m_unreadable, toUtf8(isUnreadablePicture(stated) ? stated.stem() : stated.filename()),
            files);
    return files.empty() ? std::nullopt : std::optional(files.front());
}

void ImageFinder::alsoLookAmong(const std::vector<Path>& images)
{
    std::vector<Path> unknown;
    std::ranges::remove_copy_if(images, std::back_inserter(unknown),
                                std::bind_front(&ImageFinder::knowsStem, this));
    for (const Path& image : unknown)
        index(image, false);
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
    const std::string folder = folderNameOf(stated);
    std::vector<Path> files;
    for (const std::string& stem : folder.empty() ? Names() : stems) {
        const auto found = m_byStem.find(stem);
        if (found != m_byStem.end() && found->second.size() == 1 &&
            folderNameOf(found->second.front()) == folder)
            files.push_back(found->second.front());
        addFrom(m_byFolderAndStem, std::format("{}/{}", folder, stem), files);
    }
    for (const std::string& stem : files.empty() ? stems : Names())
        addFrom(m_byStem, stem, files);
    return files;
}

std::vector<Path> ImageFinder::distantNamesakesOf(const std::string& stated) const
{
    const Path plain = pathFromUtf8(plainName(stated.substr(0, stated.find('?'))));
    const std::string stem = toUtf8(hasImageExtension(plain) ? plain.stem() : plain.filename());
    std::vector<Path> files;
    addFrom(m_byStem, stem, files);
    addFrom(m_byPlainStem, stem, files);
    if (const std::string bare = withoutUploadPrefix(stem); files.empty() && bare != stem) {
        addFrom(m_byStem, bare, files);
        addFrom(m_byPlainStem, bare, files);
        // Under another prefix, it is another upload.
        std::erase_if(
            files, [&bare](const Path& image) { return plainName(toUtf8(image.stem())) != bare; });
    }
    return files;
}

std::vector<Path> ImageFinder::find(const std::string& name, const Path& labelFile,
                                    Split split) const
{
    std::string slashed(trimmed(name));
    std::ranges::replace(slashed, '\\', '/');
    const Path stated = pathFromUtf8(slashed);
    std::vector<Path> candidates = namesakesOf(stated);
    if (candidates.empty())
        candidates = distantNamesakesOf(slashed);
    const Split labelSplit = m_source.splitByFolder(labelFile);
    if (candidates.size() <= 1 && labelSplit == Split::None)
        return candidates;

    const Names statedFolders = foldersOf(stated);
    const Names labelFolders = foldersOf(labelFile);
    const auto likeness = [&](const Path& image) {
        const Names folders = foldersOf(image);
        const Path folder = image.parent_path();
        const bool isDrawn = liesAmongDrawnCopies(image, labelFile);
        return std::tuple(sharedEnd(folders, statedFolders), !isDrawn,
                          split != Split::None && m_source.splitByFolder(image) == split,
                          sharedStart(folders, labelFolders), sharedEnd(folders, labelFolders),
                          image.stem() == stated && stated == labelFile.stem(),
                          image.filename() == stated.filename(), image.stem() == stated.filename(),
                          folder == labelFile.parent_path(),
                          usuallyHoldsImages(folder) &&
                              splitNamed(toUtf8(folder.filename())) == Split::None);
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
