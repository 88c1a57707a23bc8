#include "engine/formats/readers/legend.h"

#include "engine/core/qt_strings.h"
#include "engine/formats/csv_table.h"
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

Error unreadableRow(const std::string& row)
{
    return badInput(std::format("cannot read the class in '{}'", row), {},
                    "give each class one line, of the same form as the others");
}

/// The columns of a table of classes, by its heading.
struct LegendColumns {
    std::optional<std::size_t> name;
    std::optional<std::size_t> index;
    std::array<std::optional<std::size_t>, 3> channels;

    static LegendColumns of(const CsvRow& heading)
    {
        const auto titled = [&heading](const char* titles) -> std::optional<std::size_t> {
            for (const std::string& title : split(titles, ",")) {
                if (const auto found = std::ranges::find(heading.cells, title, caseFolded);
                    found != heading.cells.end())
                    return found - heading.cells.begin();
            }
            return std::nullopt;
        };
        return {titled("name, class_name, class_names, class, classes, label"),
                titled("pixel value, value, index, id, class_id"),
                {titled("r, red"), titled("g, green"), titled("b, blue")}};
    }

    Legend::Entry entryIn(const CsvRow& row, int position) const
    {
        const std::string whole = join(row.cells, ",");
        const auto cell = [&row](std::size_t column) {
            return column < row.cells.size() ? row.cells[column] : "";
        };
        const auto number = [&](std::size_t column, double most) {
            const double value = numberOrNan(cell(column));
            if (value != std::clamp(std::round(value), 0.0, most))
                throw unreadableRow(whole);
            return static_cast<int>(value);
        };
        Legend::Entry entry{fromCsvCell(cell(name.value_or(0))),
                            index ? number(*index, 0xFFFF) : position};
        if (entry.name.empty())
            throw unreadableRow(whole);
        for (const std::optional<std::size_t>& channel : channels) {
            if (channel)
                entry.colour = entry.colour.value_or(0) * 0x100 + number(*channel, 0xFF);
        }
        return entry;
    }
};

/// Empty unless one of its first rows is a heading of several columns.
std::optional<Legend> legendOfTable(std::string_view text)
{
    constexpr int mostLinesAbove = 5;
    for (const char separator : {',', ';', '\t'}) {
        CsvReader reader(text, separator);
        for (std::optional<CsvRow> row = reader.next(); row && row->line <= 1 + mostLinesAbove;
             row = reader.next()) {
            const LegendColumns columns = LegendColumns::of(*row);
            if (!columns.name || !(columns.index || columns.channels[0]))
                continue;
            Legend legend{.statesIndices = columns.index.has_value()};
            for (row = reader.next(); row; row = reader.next())
                legend.entries.push_back(
                    columns.entryIn(*row, static_cast<int>(legend.entries.size())));
            return legend;
        }
    }
    return std::nullopt;
}

/// Empty unless every row has that form, apart from a heading. Throws if nearly all have a colour.
std::vector<Legend::Entry> entriesOfForm(const QString& form, const std::vector<std::string>& rows)
{
    const QRegularExpression pattern(QRegularExpression::anchoredPattern(
        QString(form)
            .replace("INDEX", R"((?<index>\d{1,5}))")
            .replace("COLOUR", R"([(\[]?(?<r>\d{1,3})_(?<g>\d{1,3})_(?<b>\d{1,3})[)\]]?)")
            .replace("NAME", R"re("?(?<name>.+?)"?)re")
            .replace('_', R"([\s,;:=]+)")));
    const auto matching = std::ranges::count_if(rows, [&pattern](const std::string& row) {
        return pattern.match(toQString(row)).hasMatch();
    });
    std::vector<Legend::Entry> entries;
    for (const std::string& row : rows) {
        const QRegularExpressionMatch match = pattern.match(toQString(row));
        const bool mayBeHeading =
            &row == rows.data() && row.find_first_of(",;\t") != std::string::npos;
        if (!match.hasMatch() && !mayBeHeading && form.contains("COLOUR") &&
            2 * matching > std::ssize(rows))
            throw unreadableRow(row);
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

Legend legendOfLines(std::string_view text)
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
    return legend;
}

Legend legendIn(const Path& file, const ImportSource& source)
try {
    Legend legend = Legend::parse(source.text(file));
    legend.file = file;
    legend.isOwn = file.filename() == classListName && legend.statesIndices;
    for (Legend::Entry& entry : legend.entries)
        entry.isIgnored = entry.isIgnored && !legend.isOwn;
    return legend;
} catch (const Error& error) {
    throw Error(error.kind(), error.cause(), file, error.advice());
}

} // namespace

Legend Legend::parse(std::string_view text)
{
    const std::optional<Legend> table = legendOfTable(text);
    Legend legend = table ? *table : legendOfLines(text);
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
            if (std::error_code ignored; fs::is_regular_file(folder / name, ignored))
                return legendIn(folder / name, source);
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
