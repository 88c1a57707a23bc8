#pragma once

#include "engine/dataset/dataset.h"

#include <vector>

namespace headroom {

/// Every file below `folder`, sorted. Follows links to folders, each once, and leaves out hidden
/// entries and the folders that archivers and notebooks litter datasets with.
std::vector<Path> filesBelow(const Path& folder);

/// Whether the name ends in `extension`, given in lower case with its dot.
bool hasExtension(const Path& file, std::string_view extension);

/// What the user chose to import: a folder, or one label file.
class Source {
public:
    explicit Source(const Path& path);

    const Path& path() const { return m_path; }
    /// The chosen folder, or the one that holds the chosen file.
    const Path& root() const { return m_root; }
    bool isFolder() const { return m_path == m_root; }
    const std::vector<Path>& files() const { return m_files; }

    /// The split that the nearest folder above `file` is named after. Folders above the root do
    /// not count, unless the root is a mere `labels` or `images`.
    Split splitByFolder(const Path& file) const;

private:
    Path m_path;
    Path m_root;
    std::vector<Path> m_files;
};

} // namespace headroom
