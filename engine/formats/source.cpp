#include "engine/formats/source.h"

#include "engine/core/error.h"
#include "engine/text/text.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

namespace headroom {
namespace {

void collect(const Path& folder, std::set<Path>& visited, std::vector<Path>& files)
{
    std::error_code ignored;
    if (!visited.insert(fs::canonical(folder, ignored)).second)
        return;
    // Sorted, so that the same one of two links to a folder is followed every time.
    std::map<std::string, fs::directory_entry> entries;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored))
        entries.emplace(toUtf8(entry.path().filename()), entry);
    for (const auto& [name, entry] : entries) {
        if (name.starts_with('.') || name == "__MACOSX" ||
            (name == copiesFolderName && fs::exists(folder / "project.sqlite", ignored)))
            continue;
        if (entry.is_regular_file(ignored))
            files.push_back(entry.path());
        else if (entry.is_directory(ignored))
            collect(entry.path(), visited, files);
    }
}

} // namespace

std::vector<Path> filesBelow(const Path& folder)
{
    std::set<Path> visited;
    std::vector<Path> files;
    collect(folder, visited, files);
    return files;
}

std::string extensionOf(const Path& file)
{
    return caseFolded(toUtf8(file.extension()));
}

bool hasExtension(const Path& file, std::string_view extension)
{
    return extensionOf(file) == extension;
}

std::vector<std::string> wordsOf(const Path& name)
{
    return split(caseFolded(toUtf8(name)), "_-. ");
}

ImportSource::ImportSource(const Path& path, ImportHints hints) : m_hints(std::move(hints))
{
    std::error_code error;
    m_path = fs::canonical(path, error);
    if (error)
        throw badInput("there is no such file or folder", path);
    m_root = fs::is_directory(m_path) ? m_path : m_path.parent_path();
    m_files = isFolder() ? filesBelow(m_root) : std::vector{m_path};
}

std::string ImportSource::text(const Path& file) const
{
    return readText(file, m_hints.encoding);
}

Split ImportSource::splitByFolder(const Path& file) const
{
    const auto [known, isNew] = m_splits.try_emplace(file.parent_path());
    if (isNew)
        known->second = splitOfFolder(known->first);
    return known->second;
}

Split ImportSource::splitByName(const Path& file) const
{
    // From the end: "test_tubes_train.json" is for training.
    const std::vector<std::string> words = wordsOf(file.stem());
    for (const std::string& word : words | std::views::reverse) {
        if (const Split named = splitNamed(word); named != Split::None)
            return named;
    }
    return splitByFolder(file);
}

Split ImportSource::splitOfFolder(Path folder) const
{
    const std::string rootName = caseFolded(toUtf8(m_root.filename()));
    const Path top = rootName == "labels" || rootName == "images" ? m_root.parent_path() : m_root;
    // For a file elsewhere, what it has in common with the root says nothing about its split.
    const bool elsewhere = !isInside(folder, top);
    for (; folder.has_relative_path(); folder = folder.parent_path()) {
        if (elsewhere ? isInside(top, folder) : !isInside(folder, top))
            break;
        if (const Split split = splitNamed(toUtf8(folder.filename())); split != Split::None)
            return split;
    }
    return Split::None;
}

} // namespace headroom
