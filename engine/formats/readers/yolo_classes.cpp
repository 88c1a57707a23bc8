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

/// Ultralytics takes a list or a map wherever something goes by a class's index.
std::map<std::size_t, YAML::Node> byClassIndex(const YAML::Node& node, const Path& file)
{
    std::map<std::size_t, YAML::Node> entries;
    for (const auto& entry : node) {
        const auto index = node.IsMap() ? entry.first.as<std::size_t>() : entries.size();
        if (index >= mostYoloClasses)
            throw badInput(std::format("the class index {} is too large", index), file);
        entries.emplace(index, node.IsMap() ? entry.second : YAML::Node(entry));
    }
    return entries;
}

std::vector<ObjectClass> classesIn(const YAML::Node& root, const Path& file)
{
    if (root["names"].IsScalar())
        throw badInput("the class names in this file are neither a list nor a map", file);
    std::vector<ObjectClass> classes;
    for (const auto& [index, name] : byClassIndex(root["names"], file)) {
        classes.resize(index + 1);
        if (!name.IsNull() && name.as<std::string>() != nameOfUnusedIndex(index))
            classes[index].name = name.as<std::string>();
    }
    return classes;
}

/// "kpt_edges" is Headroom's own key.
void readSkeletons(const YAML::Node& root, const Path& file, YoloScheme& scheme)
{
    constexpr int mostKeypoints = 10'000;
    scheme.keypoints =
        static_cast<std::size_t>(std::clamp(root["kpt_shape"][0].as<int>(), 1, mostKeypoints));
    scheme.keypointColumns =
        static_cast<std::size_t>(std::clamp(root["kpt_shape"][1].as<int>(), 2, 3));
    const auto entriesOf = [&](const char* key) {
        return root[key] && root[key].IsMap() ? byClassIndex(root[key], file)
                                              : std::map<std::size_t, YAML::Node>();
    };
    const auto names = entriesOf("kpt_names");
    const auto edges = entriesOf("kpt_edges");
    const auto mirrored = root["flip_idx"].as<std::vector<int>>(std::vector<int>());
    for (std::size_t index = 0; index < scheme.list.classes.size(); ++index) {
        Skeleton& skeleton = scheme.list.classes[index].skeleton;
        if (names.contains(index))
            skeleton.names = names.at(index).as<std::vector<std::string>>();
        else if (names.empty() && !scheme.list.classes[index].name.empty())
            skeleton.nameUpTo(scheme.keypoints);
        if (edges.contains(index))
            skeleton.edges = edges.at(index).as<std::vector<std::pair<int, int>>>();
        for (int one = 0; const int other : mirrored) {
            if (one < other)
                skeleton.mirrorPairs.emplace_back(one, other);
            ++one;
        }
        skeleton.dropUnsoundPairs();
    }
}

YoloScheme readListOfLines(const Path& file, const std::string& text)
{
    YoloScheme scheme{{file, {}, true}};
    for (std::string& line : lines(text))
        scheme.list.classes.push_back({.name = std::move(line)});
    while (!scheme.list.classes.empty() && scheme.list.classes.back().name.empty())
        scheme.list.classes.pop_back();
    return scheme;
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
        YoloScheme scheme{.list = {file, classesIn(root, file), true},
                          .task = root["task"].as<std::string>("")};
        if (root["kpt_shape"])
            readSkeletons(root, file, scheme);
        return scheme;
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
        if (!m_byFolder.emplace(file.parent_path(), m_schemes.size()).second)
            continue;
        m_schemes.push_back(isYaml(file) ? readDescription(file, source.text(file), labels)
                                         : readListOfLines(file, source.text(file)));
        if (!isYaml(file) && !isInside(file, root))
            labels.problems.push_back(
                {Problem::Kind::Classes, file,
                 "the class names come from this file, which is outside the imported folder"});
    }
    if (m_schemes.empty())
        m_schemes.push_back({{root, {}, true}});
    if (m_schemes.front().list.classes.empty())
        labels.problems.push_back({Problem::Kind::Classes, root,
                                   "found no classes in a data.yaml, classes.txt or *.names, "
                                   "so the classes are named by their numbers"});
}

YoloScheme& YoloSchemes::of(const Path& labelFile)
{
    for (Path folder = labelFile.parent_path(); folder.has_relative_path();
         folder = folder.parent_path()) {
        if (const auto found = m_byFolder.find(folder); found != m_byFolder.end())
            return m_schemes[found->second];
    }
    return m_schemes.front();
}

std::string nameOfUnusedIndex(std::size_t index)
{
    return std::format("unused_{}", index);
}

void fitClassList(ClassList& list, const std::set<std::size_t>& used,
                  std::vector<Problem>& problems)
{
    std::vector<ObjectClass>& classes = list.classes;
    if (classes.empty()) {
        classes.resize(used.empty() ? 0 : *used.rbegin() + 1);
        for (const std::size_t index : used)
            classes[index].name = std::to_string(index);
        return;
    }
    const auto blanks =
        static_cast<std::size_t>(std::ranges::count(classes, "", &ObjectClass::name));
    if (blanks == 0 || isYaml(list.file))
        return;
    const bool usesBlank = std::ranges::any_of(used, [&](std::size_t index) {
        return index < classes.size() && classes[index].name.empty();
    });
    bool isDoubleSpaced = blanks > 1;
    for (std::size_t index = 0; index < classes.size(); ++index)
        isDoubleSpaced = isDoubleSpaced && classes[index].name.empty() == (index % 2 == 1);
    if ((usesBlank && *used.rbegin() < classes.size() - blanks) ||
        (isDoubleSpaced && (used.empty() || *used.rbegin() <= blanks))) {
        std::erase_if(classes, [](const ObjectClass& one) { return one.name.empty(); });
        return;
    }
    for (const std::size_t index : used) {
        if (index < classes.size() && classes[index].name.empty())
            classes[index].name = std::to_string(index);
    }
    problems.push_back({Problem::Kind::Classes, list.file,
                        std::format("this list has {}; as in Darknet, a name's line is its index, "
                                    "so a blank line holds a place",
                                    counted(blanks, "blank line"))});
}

} // namespace headroom
