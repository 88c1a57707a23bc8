#include "engine/formats/readers/legend.h"

#include "engine/core/qt_strings.h"
#include "engine/formats/label_format.h"
#include "engine/text/text.h"

#include <QRegularExpression>

#include <set>

namespace headroom {
namespace {

constexpr std::array<std::string_view, 13> legendNames{
    classListName,       "labelmap.txt",   "label_colors.txt",
    "label_colours.txt", "class_dict.csv", "labels_class_dict.csv",
    "_classes.csv",      "classes.csv",    "classes.txt",
    "labels.txt",        "codes.txt",      "class_dict_seg.csv",
    "colors.txt"};

Legend legendOfNames(std::string_view names)
{
    Legend legend;
    for (std::string& name : split(names, ","))
        legend.entries.push_back({std::move(name), static_cast<int>(legend.entries.size())});
    return legend;
}

/// The 19 classes of its benchmark.
Legend cityscapesLegend(bool byTrainId)
{
    constexpr std::array ids{7,  8,  11, 12, 13, 17, 19, 20, 21, 22,
                             23, 24, 25, 26, 27, 28, 31, 32, 33};
    Legend legend = legendOfNames(
        "road, sidewalk, building, wall, fence, pole, traffic light, traffic sign, vegetation, "
        "terrain, sky, person, rider, car, truck, bus, train, motorcycle, bicycle");
    for (Legend::Entry& entry : legend.entries)
        entry.index = byTrainId ? entry.index : ids.at(static_cast<std::size_t>(entry.index));
    legend.ignoresTheRest = true;
    return legend;
}

/// Empty unless every row has that form, apart from a heading.
std::vector<Legend::Entry> entriesOfForm(const QString& form, const std::vector<std::string>& rows)
{
    const QRegularExpression pattern(QRegularExpression::anchoredPattern(
        QString(form)
            .replace("INDEX", R"((?<index>\d{1,5}))")
            .replace("COLOUR", R"([(\[]?(?<r>\d{1,3})_(?<g>\d{1,3})_(?<b>\d{1,3})[)\]]?)")
            .replace("NAME", R"re("?(?<name>.+?)"?)re")
            .replace('_', R"([\s,;:=]+)")));
    std::vector<Legend::Entry> entries;
    for (const std::string& row : rows) {
        const QRegularExpressionMatch match = pattern.match(toQString(row));
        const bool mayBeHeading =
            &row == rows.data() && row.find_first_of(",;\t") != std::string::npos;
        if (!match.hasMatch() && !mayBeHeading)
            return {};
        if (!match.hasMatch())
            continue;
        const auto number = [&match](const char* part) { return match.captured(part).toInt(); };
        entries.push_back(
            {match.captured("name").toStdString(),
             match.hasCaptured("index") ? number("index") : static_cast<int>(entries.size()),
             match.hasCaptured("r")
                 ? std::optional(number("r") * 0x10000 + number("g") * 0x100 + number("b"))
                 : std::nullopt});
    }
    return entries;
}

} // namespace

Legend Legend::parse(std::string_view text)
{
    std::vector<std::string> rows = split(text, "\n");
    // LabelMe gives its first row the index -1.
    std::erase_if(
        rows, [](const std::string& row) { return row.starts_with("# ") || row == "__ignore__"; });
    static const std::set<std::string> headings{"name", "class", "classes", "label", "class_name"};
    if (!rows.empty() && headings.contains(caseFolded(rows.front())))
        rows.erase(rows.begin());
    Legend legend;
    for (const char* form : {"INDEX_NAME_COLOUR", "COLOUR_NAME", "NAME_COLOUR(:.*)?", "INDEX_NAME",
                             R"(NAME\s*[,;:=\t]\s*INDEX)", "NAME"}) {
        legend = {.entries = entriesOfForm(form, rows), .statesIndices = contains(form, "INDEX")};
        if (!legend.entries.empty())
            break;
    }
    static const std::set<std::string> ignored{"void", "ignore", "ignored", "unlabeled",
                                               "unlabelled"};
    for (Entry& entry : legend.entries) {
        entry.name = entry.name == "_background_" ? "background" : entry.name;
        entry.isIgnored = ignored.contains(caseFolded(entry.name));
    }
    return legend;
}

Legend Legend::of(const Path& labelMap, const ImportSource& source)
{
    const std::string stem = toUtf8(labelMap.stem());
    if ((contains(stem, "_gtFine_") || contains(stem, "_gtCoarse_")) && stem.ends_with("Ids"))
        return cityscapesLegend(stem.ends_with("TrainIds"));

    std::vector folders{labelMap.parent_path()};
    while (folders.size() < 2 ||
           (folders.back() != source.root() && isInside(folders.back(), source.root())))
        folders.push_back(folders.back().parent_path());
    folders.push_back(source.root());
    for (const Path& folder : folders) {
        for (const std::string_view name : legendNames) {
            if (std::error_code ignored; fs::is_regular_file(folder / name, ignored)) {
                Legend legend = parse(source.text(folder / name));
                legend.file = folder / name;
                legend.isOwn = name == classListName && legend.statesIndices;
                for (Entry& entry : legend.entries)
                    entry.isIgnored = entry.isIgnored && !legend.isOwn;
                return legend;
            }
        }
    }
    const Path above = labelMap.parent_path().parent_path().filename();
    if (above != "VOC2007" && above != "VOC2012")
        return {};
    return legendOfNames(
        "background, aeroplane, bicycle, bird, boat, bottle, bus, car, cat, chair, cow, "
        "diningtable, dog, horse, motorbike, person, pottedplant, sheep, sofa, train, tvmonitor");
}

bool Legend::mayBeIn(const Path& file)
{
    return std::ranges::count(legendNames, toUtf8(file.filename())) > 0;
}

} // namespace headroom
