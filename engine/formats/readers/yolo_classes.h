#pragma once

#include "engine/formats/label_format.h"

#include <map>

namespace headroom {

/// Whether `file` is a `data.yaml`, `classes.txt`, `*.names` or the like.
bool listsYoloClasses(const Path& file);

/// The source's files. A chosen `data.yaml`, `obj.data` or list of classes stands for its folder,
/// without the folders in it that have a `data.yaml` of their own.
std::vector<Path> filesMeantBy(const ImportSource& source);

/// How to read the rows of the YOLO label files below a folder.
struct YoloScheme {
    std::vector<std::string> classes; ///< Empty if nothing names them.
    int keypointColumns = 0;          ///< Numbers per keypoint in a pose dataset, else 0.
};

/// The class lists of a dataset. Labelling tools write one per folder, and they need not agree.
class YoloSchemes {
public:
    /// Also adds the classes, and the splits that a `data.yaml` states, to `labels`.
    YoloSchemes(const ImportSource& source, ParsedLabels& labels);

    /// That of the nearest list above `labelFile`, or else of the dataset's topmost.
    const YoloScheme& of(const Path& labelFile) const;

private:
    std::map<Path, YoloScheme> m_byFolder;
    YoloScheme m_topmost;
};

} // namespace headroom
