#pragma once

#include "engine/formats/source.h"

#include <optional>
#include <unordered_map>

namespace headroom {

/// Finds the image that a label file means, though its name may lack the extension, have another
/// letter case or be a path on another machine.
class ImageFinder {
public:
    /// Looks in `imagesFolder` if given; else in the source and in the folders near it where
    /// images are usually kept. `home` is where the source came from, if it was unpacked.
    ImageFinder(const ImportSource& source, const std::optional<Path>& imagesFolder,
                const std::optional<Path>& home = {});

    bool knowsStem(const Path& file) const;

    /// The best matches for `name` as written in `labelFile`. More than one means that it is
    /// ambiguous.
    std::vector<Path> find(const std::string& name, const Path& labelFile, Split split) const;

    /// The images that the user chose, as opposed to those found nearby.
    const std::vector<Path>& chosenImages() const { return m_chosen; }

private:
    void index(const std::vector<Path>& files, bool chosen);

    std::vector<Path> namesakesOf(const Path& stated) const;

    const ImportSource& m_source;
    std::vector<Path> m_chosen;
    std::unordered_map<std::string, std::vector<Path>> m_byStem;
    /// The same by "folder/stem", so that thousands of namesakes need not be compared.
    std::unordered_map<std::string, std::vector<Path>> m_byFolderAndStem;
};

} // namespace headroom
