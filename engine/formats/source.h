#pragma once

#include "engine/dataset/dataset.h"

#include <unordered_map>
#include <vector>

namespace headroom {

/// The folder of a project that holds the images from archives, videos and label files.
inline constexpr std::string_view copiesFolderName = "imported";

/// Every file below `folder`, sorted. Follows links to folders, each once, and leaves out hidden
/// entries, a project's copies and the folders that archivers and notebooks litter datasets with.
std::vector<Path> filesBelow(const Path& folder);

/// In lower case, with its dot.
std::string extensionOf(const Path& file);
/// Whether the name ends in `extension`, given in lower case with its dot.
bool hasExtension(const Path& file, std::string_view extension);

/// The words of a file's or folder's name, in lower case.
std::vector<std::string> wordsOf(const Path& name);

/// What files may leave open, and the user can tell. What the user tells always wins.
struct ImportHints {
    std::string encoding; ///< Of text that is not UTF-8 and declares none.
    std::string boxes;    ///< What the four numbers of a box are: one of `boxOrders`.
    /// One of `frames`: what the labels of a photo with an EXIF rotation refer to.
    std::string frame;
    std::string coordinates; ///< What the labels are measured in: one of `coordinateUnits`.
    std::string rows;        ///< What the rows of YOLO files hold: one of `yoloRowKinds`.
    /// `frame` is meant only for the photos whose labels leave it open.
    bool frameOnlyIfUnclear = false;
    std::optional<Path> masksFolder; ///< All its pictures are masks, whatever they look like.
    /// The number, or the colour as "R,G,B" or "#RRGGBB", of the pixels that label maps leave open.
    std::string ignoredValue;
};

inline const std::vector<std::string> boxOrders{"xyxy", "xywh", "cxcywh"};
inline const std::vector<std::string> frames{"upright", "stored"};
inline const std::vector<std::string> coordinateUnits{"pixels", "declared", "normalised"};
inline const std::vector<std::string> yoloRowKinds{"boxes", "polygons", "oriented", "keypoints",
                                                   "keypoints-xy"};

/// What the user chose to import: a folder, or one label file.
class ImportSource {
public:
    explicit ImportSource(const Path& path, ImportHints hints = {});

    const ImportHints& hints() const { return m_hints; }
    std::string text(const Path& file) const;

    const Path& path() const { return m_path; }
    /// The chosen folder, or the one that holds the chosen file.
    const Path& root() const { return m_root; }
    bool isFolder() const { return m_path == m_root; }
    const std::vector<Path>& files() const { return m_files; }

    /// The split that the nearest folder above `file` is named after. Folders above the root do
    /// not count, unless the root is a mere `labels` or `images`.
    Split splitByFolder(const Path& file) const;

    /// That of a file for many images, such as `instances_val2017.json`, or else of its folder.
    Split splitByName(const Path& file) const;

private:
    Split splitOfFolder(Path folder) const;

    ImportHints m_hints;
    mutable std::unordered_map<Path, Split> m_splits; ///< By folder.
    Path m_path;
    Path m_root;
    std::vector<Path> m_files;
};

} // namespace headroom
