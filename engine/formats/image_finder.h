#pragma once

#include "engine/formats/mask_pictures.h"
#include "engine/formats/source.h"

#include <optional>
#include <unordered_map>
#include <unordered_set>

namespace headroom {

/// Finds the image that a label file means, though its name may lack the extension, have another
/// letter case, be percent-encoded, have an upload's prefix or be a path on another machine.
class ImageFinder {
public:
    /// Looks in `imagesFolder` if given; else in the source and in the folders near it where
    /// images are usually kept. `home` is where the source came from, if it was unpacked.
    ImageFinder(const ImportSource& source, const std::optional<Path>& imagesFolder,
                const std::optional<Path>& home = {});

    /// For the names that it has no image for so far.
    void alsoLookAmong(const std::vector<Path>& images);

    bool knowsStem(const Path& file) const;

    /// The best matches for `name` as written in `labelFile`. More than one means that it is
    /// ambiguous.
    std::vector<Path> find(const std::string& name, const Path& labelFile, Split split) const;

    /// A file of that name that is a picture of a kind that cannot be decoded, if there is one.
    std::optional<Path> findUnreadable(const std::string& name) const;

    /// The images that the user chose, as opposed to those found nearby.
    const std::vector<Path>& chosenImages() const { return m_chosen; }
    /// The pictures among the chosen files that hold labels rather than scenes.
    const std::vector<MaskPicture>& masks() const { return m_masks; }
    /// The chosen files that are no images, and the pictures of labels that no reader takes.
    const std::vector<Path>& otherFiles() const { return m_others; }

    /// The one of `originals` that its folder or its name marks it as a copy of, with the labels
    /// drawn on it.
    std::optional<Path> originalOf(const Path& image,
                                   const std::unordered_set<Path>& originals) const;

private:
    using Index = std::unordered_map<std::string, std::vector<Path>>;

    void index(const Path& image, bool chosen);
    /// Returns those that may be masks, and indexes the other images.
    std::vector<Path> sortOut(const std::vector<Path>& files, const Path& root, bool chosen);
    /// Returns those that are none.
    std::vector<Path> takeMasks(const std::vector<Path>& candidates);
    void takeGivenMasks(const Path& masksFolder, const Path& photosFolder);
    std::vector<std::optional<MaskPicture>>
    pairedWithPhotos(const std::vector<Path>& pictures) const;

    std::vector<Path> namesakesOf(const Path& stated) const;
    std::vector<Path> distantNamesakesOf(const std::string& stated) const;

    const ImportSource& m_source;
    std::vector<Path> m_chosen;
    std::vector<MaskPicture> m_masks;
    std::vector<Path> m_others;
    Index m_byStem;
    /// Those that have namesakes by "folder/stem", so that thousands need not be compared.
    Index m_byFolderAndStem;
    /// The images whose names an upload has changed, by their plain stems.
    Index m_byPlainStem;
    Index m_unreadable;
};

} // namespace headroom
