#include "engine/formats/label_format.h"
#include "engine/formats/readers/yolo_classes.h"
#include "engine/text/text.h"

#include <algorithm>
#include <format>
#include <functional>

namespace headroom {
namespace {

constexpr double maxUnnamedClasses = 100'000;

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

bool hasRows(const Path& /*file*/, std::string_view start)
{
    return std::ranges::any_of(lines(start),
                               [](const std::string& row) { return numbersOf(row).has_value(); });
}

/// After the class comes a box of four numbers, perhaps with keypoints, or a polygon of six or
/// more. A score may follow.
Annotation annotationOf(const std::vector<double>& row, const YoloScheme& scheme)
{
    const auto columns = static_cast<std::size_t>(scheme.keypointColumns);
    if (row.size() > 6 && columns == 0) {
        Polygon polygon;
        for (std::size_t index = 1; index + 1 < row.size(); index += 2)
            polygon.push_back({row[index], row[index + 1]});
        return {.shape = {extentOf({polygon}), {Mask(std::vector<Polygon>{polygon})}}};
    }
    ShapeParts parts;
    for (std::size_t index = 5; columns > 0 && index + columns <= row.size(); index += columns)
        parts.keypoints.push_back(
            {{row[index], row[index + 1]}, columns == 3 ? visibilityOf(row[index + 2]) : 2});
    return {.shape = {boxAround({row[1], row[2]}, row[3], row[4]), std::move(parts)}};
}

/// Returns what is wrong with the row, or nothing.
std::string readRow(const std::string& row, const YoloScheme& scheme, ParsedImage& image)
{
    const std::optional<std::vector<double>> numbers = numbersOf(row);
    if (!numbers) {
        if (looksLikeAnObject(row))
            image.dropped.emplace_back();
        return "is not a class followed by four or more numbers";
    }
    const auto dropping = [&image](std::string fault, std::optional<Box> where = {}) {
        image.dropped.push_back(where);
        return fault;
    };
    if (!std::ranges::all_of(*numbers, [](double number) { return std::isfinite(number); }))
        return dropping("holds NaN or infinity");
    const Annotation annotation = annotationOf(*numbers, scheme);
    const bool isInShares = annotation.shape.box.right() <= 2 && annotation.shape.box.bottom() <= 2;
    const std::vector<std::string>& classes = scheme.classes;
    const double label = numbers->front();
    const double limit = classes.empty() ? maxUnnamedClasses : static_cast<double>(classes.size());
    if (label != std::floor(label) || label < 0 || label >= limit)
        return dropping(std::format("has the unknown class {}", label),
                        isInShares ? std::optional(annotation.shape.box) : std::nullopt);
    if (!isInShares)
        return dropping("has coordinates that are not normalised to the range 0 to 1");
    const auto index = static_cast<std::size_t>(label);
    image.objects.push_back({classes.empty() ? std::to_string(index) : classes[index], annotation});
    return {};
}

void readLabelFile(const ImportSource& source, const Path& file, const YoloScheme& scheme,
                   ParsedLabels& labels)
{
    ParsedImage image{.labelFile = file,
                      .names = {toUtf8(file.stem())},
                      .split = source.splitByFolder(file),
                      .normalised = true};
    std::vector<std::string> faults;
    const std::vector<std::string> rows = lines(source.text(file));
    for (std::size_t index = 0; index < rows.size(); ++index) {
        if (rows[index].empty() || rows[index].starts_with('#'))
            continue;
        if (const std::string fault = readRow(rows[index], scheme, image); !fault.empty())
            faults.push_back(std::format("line {} {}", index + 1, fault));
    }
    if (image.objects.empty() && !faults.empty())
        throw badInput("this file has no usable YOLO row, as " + faults.front(), file);
    for (const std::string& fault : faults)
        labels.problems.push_back({file, fault + ", and was left out"});
    labels.images.push_back(std::move(image));
}

LabelFormat::FileReader yoloReaderFor(const ImportSource& source, ParsedLabels& shared)
{
    return
        [&source, schemes = YoloSchemes(source, shared)](const Path& file, ParsedLabels& labels) {
            readLabelFile(source, file, schemes.of(file), labels);
        };
}

std::optional<std::vector<Path>> yoloFilesDescribedBy(const ImportSource& source)
{
    std::vector<Path> files = filesMeantBy(source);
    if (source.isFolder() || files == source.files())
        return std::nullopt;
    std::erase_if(files, [](const Path& file) { return !hasExtension(file, ".txt"); });
    return files;
}

} // namespace

LabelFormat yoloFormat()
{
    return {.name = "yolo",
            .title = "YOLO",
            .extension = ".txt",
            .hasFilePerImage = true,
            .recognises = hasRows,
            .readerFor = yoloReaderFor,
            .isDefaultForExtension = true,
            .isCompanion = listsYoloClasses,
            .filesDescribedBy = yoloFilesDescribedBy};
}

} // namespace headroom
