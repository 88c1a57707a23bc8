#include "engine/formats/readers/yolo_classes.h"

#include "engine/core/qt_strings.h"
#include "engine/text/text.h"

#include <QRegularExpression>

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <format>
#include <set>

namespace headroom {
namespace {

bool isYaml(const Path& file)
{
    return hasExtension(file, ".yaml") || hasExtension(file, ".yml");
}

/// For labels that are imported without the folder above them.
std::vector<Path> listsAbove(Path folder)
{
    std::vector<Path> lists;
    for (int level = 0; level < 3 && lists.empty(); ++level, folder = folder.parent_path()) {
        std::error_code ignored;
        for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
            if (entry.is_regular_file(ignored) && listsYoloClasses(entry.path()))
                lists.push_back(entry.path());
        }
    }
    return lists;
}

std::vector<std::string> namesIn(const YAML::Node& names, const Path& file)
{
    if (!names.IsMap())
        return names.as<std::vector<std::string>>();
    std::vector<std::string> byIndex;
    for (const auto& pair : names) {
        const auto index = pair.first.as<std::size_t>();
        if (index >= 100'000)
            throw badInput(std::format("the class index {} is too large", index), file);
        byIndex.resize(std::max(byIndex.size(), index + 1));
        byIndex[index] = pair.second.as<std::string>();
    }
    return byIndex;
}

/// These paths are often stale, so the longest tail of one that exists beside the file is taken.
std::optional<Path> locate(std::string stated, const Path& folder)
{
    std::ranges::replace(stated, '\\', '/');
    std::vector<std::string> pieces = split(stated, "/");
    std::erase(pieces, "..");
    std::erase(pieces, ".");
    for (std::error_code ignored; !pieces.empty(); pieces.erase(pieces.begin())) {
        if (Path path = folder / pathFromUtf8(join(pieces, "/")); fs::exists(path, ignored))
            return path;
    }
    return std::nullopt;
}

YoloScheme readDescription(const Path& file, const std::string& text, ParsedLabels& labels)
{
    try {
        const YAML::Node root = YAML::Load(text);
        for (const Split split : allSplits) {
            const YAML::Node entry = root[nameOf(split)];
            if (!entry || entry.IsNull())
                continue;
            using Strings = std::vector<std::string>;
            for (const std::string& stated :
                 entry.IsSequence() ? entry.as<Strings>() : Strings{entry.as<std::string>()}) {
                if (const std::optional<Path> path = locate(stated, file.parent_path()))
                    labels.splitSources.emplace_back(*path, split);
            }
        }
        return {namesIn(root["names"], file),
                root["kpt_shape"] ? std::clamp(root["kpt_shape"][1].as<int>(), 2, 3) : 0};
    } catch (const YAML::Exception& exception) {
        throw badInput(std::format("cannot read the classes and splits in this file (line {}: {})",
                                   exception.mark.line + 1, exception.msg),
                       file);
    }
}

} // namespace

bool listsYoloClasses(const Path& file)
{
    static const std::set<std::string> names{"classes.txt", "names.txt", "labels.txt",
                                             "_darknet.labels", std::string(classListName)};
    // The labels of an image that is called "labels.jpg" are no list of names.
    static const QRegularExpression row(R"(^\s*\d+([ \t,]+[-+.,e\d]+){4})");
    return hasExtension(file, ".names") ||
           (names.contains(caseFolded(toUtf8(file.filename()))) &&
            !row.match(toQString(peekText(file))).hasMatch()) ||
           (isYaml(file) && ('\n' + peekText(file)).find("\nnames") != std::string::npos);
}

std::vector<Path> filesMeantBy(const ImportSource& source)
{
    const Path& path = source.path();
    const bool describesFolder =
        !source.isFolder() && (listsYoloClasses(path) || hasExtension(path, ".data"));
    if (!describesFolder)
        return source.files();
    std::vector<Path> files = filesBelow(source.root());
    std::vector<Path> otherDatasets;
    for (const Path& file : files) {
        if (isYaml(file) && file.parent_path() != source.root() && listsYoloClasses(file))
            otherDatasets.push_back(file.parent_path());
    }
    std::erase_if(files, [&](const Path& file) {
        return std::ranges::any_of(otherDatasets, std::bind_front(isInside, file));
    });
    return files;
}

YoloSchemes::YoloSchemes(const ImportSource& source, ParsedLabels& labels)
{
    // A chosen list of classes outranks its neighbours.
    const std::vector<Path> files =
        listsYoloClasses(source.path()) ? source.files() : filesMeantBy(source);
    const Path& root = source.root();
    std::vector<Path> lists;
    std::ranges::copy_if(files, std::back_inserter(lists), listsYoloClasses);
    if (lists.empty())
        lists = listsAbove(root);
    std::ranges::sort(lists, {}, [](const Path& file) {
        return std::tuple(std::distance(file.begin(), file.end()), !isYaml(file), file);
    });

    for (const Path& file : lists) {
        if (m_byFolder.contains(file.parent_path()))
            continue;
        m_byFolder[file.parent_path()] = isYaml(file)
                                             ? readDescription(file, source.text(file), labels)
                                             : YoloScheme{split(source.text(file), "\n")};
        if (!isYaml(file) && !isInside(file, root))
            labels.problems.push_back(
                {file,
                 "the class names come from this file, which is outside the imported folder"});
    }
    if (!lists.empty())
        m_topmost = m_byFolder[lists.front().parent_path()];
    labels.classes = m_topmost.classes;
    if (labels.classes.empty())
        labels.problems.push_back({root, "found no classes in a data.yaml, classes.txt or *.names, "
                                         "so the classes are named by their numbers"});
}

const YoloScheme& YoloSchemes::of(const Path& labelFile) const
{
    for (Path folder = labelFile.parent_path(); folder.has_relative_path();
         folder = folder.parent_path()) {
        if (const auto found = m_byFolder.find(folder); found != m_byFolder.end())
            return found->second;
    }
    return m_topmost;
}

} // namespace headroom
