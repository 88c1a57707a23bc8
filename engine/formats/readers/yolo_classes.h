#pragma once

#include "engine/formats/label_format.h"

#include <deque>
#include <map>
#include <set>

namespace headroom {

/// Whether `file` is a `data.yaml`, `classes.txt`, `*.names` or the like.
bool listsYoloClasses(const Path& file);

/// The source's files. A chosen `data.yaml`, `obj.data` or list of classes stands for its folder,
/// without the folders in it that have a `data.yaml` of their own.
std::vector<Path> filesMeantBy(const ImportSource& source);

/// How to read the rows of the YOLO label files below a folder.
struct YoloScheme {
    /// Empty if nothing names the classes. In a list of lines, a blank one has no name.
    ClassList list;
    std::size_t keypoints = 0;       ///< Those of each row in a pose dataset, else 0.
    std::size_t keypointColumns = 0; ///< The numbers of each.
    std::string task;                ///< Ultralytics' word for what the rows hold, if it is stated.
};

/// The class lists of a dataset. Labelling tools write one per folder, and they need not agree.
class YoloSchemes {
public:
    /// Also adds the splits that a `data.yaml` states, to `labels`.
    YoloSchemes(const ImportSource& source, ParsedLabels& labels);

    /// That of the nearest list above `labelFile`, or else of the dataset's topmost.
    YoloScheme& of(const Path& labelFile);
    /// The topmost comes first.
    std::deque<YoloScheme>& all() { return m_schemes; }

private:
    std::deque<YoloScheme> m_schemes;
    std::map<Path, std::size_t> m_byFolder;
};

/// Makes the list fit the class indices that its rows use. Blank lines count as indices unless the
/// rows show that they do not, and a class that is used without a name is named by its number.
void fitClassList(ClassList& list, const std::set<std::size_t>& used,
                  std::vector<Problem>& problems);

/// What an export calls an index that no class has, since Ultralytics allows no gaps.
std::string nameOfUnusedIndex(std::size_t index);

inline constexpr std::size_t mostYoloClasses = 100'000;

} // namespace headroom
