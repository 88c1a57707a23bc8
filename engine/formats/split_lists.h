#pragma once

#include "engine/formats/image_finder.h"
#include "engine/formats/label_format.h"

#include <map>

namespace headroom {

/// Whether `file` is named like VOC's and Darknet's lists of images: `train.txt`, `val2017.txt`.
/// A YOLO label file that happens to be called `train_0001.txt` is not one.
bool isSplitList(const Path& file);

/// The splits that a dataset states apart from its label files.
class SplitLists {
public:
    SplitLists(const Source& source, const ImageFinder& finder, StatedLabels& labels);

    /// `None` if nothing lists the image.
    Split splitOf(const Path& image) const;

private:
    std::map<Path, Split> m_images;
    std::vector<std::pair<Path, Split>> m_folders;
};

} // namespace headroom
