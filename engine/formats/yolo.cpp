#include "engine/core/text.h"
#include "engine/formats/label_format.h"
#include "engine/formats/split_lists.h"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <format>
#include <functional>
#include <set>

namespace headroom {
namespace {

constexpr int maxClasses = 100'000;

bool isYaml(const Path& file)
{
    return hasExtension(file, ".yaml") || hasExtension(file, ".yml");
}

bool listsClasses(const Path& file)
{
    static const std::set<std::string> names{"classes.txt", "names.txt", "labels.txt",
                                             "_darknet.labels"};
    return hasExtension(file, ".names") || names.contains(folded(toUtf8(file.filename()))) ||
           (isYaml(file) && ('\n' + peekText(file)).find("\nnames") != std::string::npos);
}

bool isLabelFile(const Path& file)
{
    const std::string name = folded(toUtf8(file.filename()));
    return hasExtension(file, ".txt") && !listsClasses(file) && !isSplitList(file) &&
           !name.starts_with("readme") && !name.starts_with("license");
}

/// A chosen `data.yaml`, `obj.data` or list of classes stands for the folder that it is in.
std::vector<Path> filesOf(const Source& source)
{
    const Path& path = source.path();
    const bool describesFolder =
        !source.isFolder() && (listsClasses(path) || hasExtension(path, ".data"));
    return describesFolder ? filesBelow(source.root()) : source.files();
}

/// Commas separate the columns only if spaces do not; otherwise they are decimal commas.
std::optional<std::vector<double>> numbersOf(const std::string& row)
{
    std::vector<std::string> words = split(row, " \t;");
    if (words.size() == 1 || row.find(", ") != std::string::npos)
        words = split(row, " \t,");
    std::vector<double> numbers;
    for (const std::string& word : words) {
        const std::optional<double> number = parseNumber(word);
        if (!number)
            return std::nullopt;
        numbers.push_back(*number);
    }
    return numbers.size() >= 5 ? std::optional(numbers) : std::nullopt;
}

bool hasRows(const Path& file)
{
    return std::ranges::any_of(lines(peekText(file)),
                               [](const std::string& row) { return numbersOf(row).has_value(); });
}

/// After the class come four numbers for a box or six or more for a polygon, and perhaps a score.
Annotation annotationOf(const std::vector<double>& row)
{
    if (row.size() <= 6)
        return {.box = Box::spanning({row[1] - row[3] / 2, row[2] - row[4] / 2},
                                     {row[1] + row[3] / 2, row[2] + row[4] / 2})};
    Polygon polygon;
    for (std::size_t index = 1; index + 1 < row.size(); index += 2)
        polygon.push_back({row[index], row[index + 1]});
    return {.box = extentOf({polygon}), .parts = {{polygon}}};
}

/// The class list in or above `source` that applies: the chosen one, else the shallowest, with
/// YAML before plain lists.
std::optional<Path> findClassList(const Source& source)
{
    std::vector<Path> lists = source.files();
    std::erase_if(lists, std::not_fn(listsClasses));
    Path folder = source.root();
    for (int level = 0; level < 3 && lists.empty(); ++level, folder = folder.parent_path()) {
        std::error_code ignored;
        for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
            if (entry.is_regular_file(ignored) && listsClasses(entry.path()))
                lists.push_back(entry.path());
        }
    }
    if (lists.empty())
        return std::nullopt;
    return std::ranges::min(lists, {}, [](const Path& file) {
        return std::tuple(std::distance(file.begin(), file.end()), !isYaml(file), file);
    });
}

std::vector<std::string> namesIn(const YAML::Node& names, const Path& file)
{
    if (!names.IsMap())
        return names.as<std::vector<std::string>>();
    std::vector<std::string> byIndex;
    for (const auto& pair : names) {
        const auto index = pair.first.as<std::size_t>();
        if (index >= maxClasses)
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

void readDescription(const Path& file, StatedLabels& labels)
{
    try {
        const YAML::Node root = YAML::Load(readText(file));
        labels.classes = namesIn(root["names"], file);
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
    } catch (const YAML::Exception& exception) {
        throw badInput(std::format("cannot read the classes and splits in this file (line {}: {})",
                                   exception.mark.line + 1, exception.msg),
                       file);
    }
}

class YoloFormat : public LabelFormat {
public:
    std::string name() const override { return "yolo"; }

    Survey survey(const Source& source) const override
    {
        Survey found{filesOf(source)};
        std::erase_if(found.files, std::not_fn(isLabelFile));
        found.recognised = std::ranges::any_of(found.files, hasRows);
        return found;
    }

    void prepare(const Source& source, StatedLabels& labels) const override
    {
        const std::optional<Path> list = findClassList(source);
        if (!list)
            labels.problems.push_back({source.root(), "found no data.yaml, classes.txt or *.names, "
                                                      "so classes are named by their numbers"});
        else if (isYaml(*list))
            readDescription(*list, labels);
        else
            labels.classes = split(readText(*list), "\n");
    }

    void read(const Path& file, const Source& source, StatedLabels& labels) const override
    {
        StatedImage image{.labelFile = file,
                          .names = {toUtf8(file.stem())},
                          .split = source.splitByFolder(file),
                          .normalised = true};
        std::vector<std::string> faults;
        const std::vector<std::string> rows = lines(readText(file));
        for (std::size_t index = 0; index < rows.size(); ++index) {
            if (rows[index].empty() || rows[index].starts_with('#'))
                continue;
            if (const std::string fault = readRow(rows[index], labels.classes, image);
                !fault.empty())
                faults.push_back(std::format("line {} {}", index + 1, fault));
        }
        // With every row lost, the image would pass for one that was checked and found empty.
        if (image.objects.empty() && !faults.empty())
            throw badInput("this file has no usable YOLO row, as " + faults.front(), file);
        for (const std::string& fault : faults)
            labels.problems.push_back({file, fault + ", and was left out"});
        labels.images.push_back(std::move(image));
    }

private:
    /// Returns what is wrong with the row, or nothing.
    static std::string readRow(const std::string& row, const std::vector<std::string>& classes,
                               StatedImage& image)
    {
        const std::optional<std::vector<double>> numbers = numbersOf(row);
        if (!numbers)
            return "is not a class followed by four or more numbers";
        const double label = numbers->front();
        const double limit = classes.empty() ? maxClasses : static_cast<double>(classes.size());
        if (label != std::floor(label) || label < 0 || label >= limit)
            return std::format("has the unknown class {}", label);
        const Annotation annotation = annotationOf(*numbers);
        if (annotation.box.right() > 2 || annotation.box.bottom() > 2)
            return "has coordinates that are not shares of the image's size";
        const auto index = static_cast<std::size_t>(label);
        image.objects.push_back(
            {classes.empty() ? std::to_string(index) : classes[index], annotation});
        return {};
    }
};

} // namespace

const LabelFormat& yoloFormat()
{
    static const YoloFormat format;
    return format;
}

} // namespace headroom
