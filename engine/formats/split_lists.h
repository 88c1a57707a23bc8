#pragma once

#include "engine/dataset/problem.h"
#include "engine/formats/image_finder.h"

namespace headroom {

/// Whether `file` is named like VOC's and Darknet's lists of images: `train.txt`, `val2017.txt`.
/// A YOLO label file that happens to be called `train_0001.txt` is not one.
bool isSplitList(const Path& file);

/// Whether a text file starts with the path of an image.
bool listsImages(const Path& file);

/// The splits that a dataset states apart from its label files.
class SplitLists {
public:
    /// `sources` are folders and lists that the labels name.
    SplitLists(const ImportSource& source, const ImageFinder& finder,
               std::vector<std::pair<Path, Split>> sources, bool ofMasks,
               std::vector<Problem>& problems);

    /// `None` if nothing lists the image.
    Split splitOf(const Path& image) const;

private:
    std::unordered_map<Path, Split> m_images;
    std::vector<std::pair<Path, Split>> m_folders;
};

} // namespace headroom
