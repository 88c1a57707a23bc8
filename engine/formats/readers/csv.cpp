#include "engine/formats/label_format.h"
#include "engine/formats/readers/csv_columns.h"
#include "engine/formats/stated_values.h"

#include <numbers>
#include <unordered_map>

namespace headroom {

namespace {

using ClassNames = std::unordered_map<std::string, std::string>;

/// Open Images calls its classes by codes, which another table gives the names of.
ClassNames classNamesNear(const ImportSource& source)
{
    ClassNames names;
    std::error_code ignored;
    const std::vector<Path> files =
        source.isFolder() ? source.files()
                          : std::vector<Path>(fs::directory_iterator(source.root(), ignored), {});
    for (const Path& file : files) {
        const std::string name = caseFolded(toUtf8(file.filename()));
        if (!name.ends_with(".csv") ||
            (!contains(name, "class-descriptions") && name != "classes.csv"))
            continue;
        const std::string text = source.text(file);
        CsvReader reader(text, ',');
        while (const std::optional<CsvRow> row = reader.next()) {
            if (row->cells.size() >= 2 && row->cells[0].starts_with('/'))
                names[row->cells[0]] = row->cells[1];
        }
    }
    return names;
}

/// Until the whole table is known, each box holds its row's four numbers as they stand.
class Table {
public:
    Table(const ImportSource& source, const Path& file, CsvColumns columns, const ClassNames& names)
        : m_source(source),
          m_file(file),
          m_columns(std::move(columns)),
          m_names(names),
          m_split(source.splitByName(file))
    {
    }

    void add(const CsvRow& row)
    {
        if (row.cells == m_columns.header || row.cells.front().starts_with("# "))
            return;
        const auto cell = [&row](CsvColumns::Index index) {
            return index && *index < row.cells.size() ? row.cells[*index] : std::string();
        };
        if (cell(m_columns.image).empty()) {
            m_found.problems.push_back(
                {Problem::Kind::LeftOutObject, m_file,
                 std::format("left out line {}, which names no image", row.line)});
            return;
        }
        const Split split = splitNamed(cell(m_columns.split));
        ParsedImage& image =
            imageNamed(fromCsvCell(cell(m_columns.image)), split == Split::None ? m_split : split);
        image.size = statedSize(numberOrNan(cell(m_columns.imageWidth)),
                                numberOrNan(cell(m_columns.imageHeight)));

        std::vector<std::string> numbers = headroom::split(cell(m_columns.packed), "[]() ,;");
        if (!m_columns.packed)
            std::ranges::transform(m_columns.numbers, std::back_inserter(numbers), cell);
        const std::string label = fromCsvCell(cell(m_columns.label));
        if (label.empty() && join(numbers, "").empty())
            return; // Checked, and empty.
        if (row.isTorn || row.cells.size() > m_columns.header.size() || numbers.size() != 4) {
            image.leaveOut(std::format("line {}, whose cells do not match the header", row.line));
            return;
        }
        image.objects.push_back({m_columns.label ? nameOfClass(label) : "object",
                                 {.shape = {numberOrNan(numbers[0]), numberOrNan(numbers[1]),
                                            numberOrNan(numbers[2]), numberOrNan(numbers[3])},
                                  .crowd = meansYes(cell(m_columns.crowd)),
                                  .difficult = meansYes(cell(m_columns.difficult))}});
        Annotation& annotation = image.objects.back().annotation;
        if (m_columns.angle) {
            const double angle = parseNumber(cell(m_columns.angle)).value_or(0);
            annotation.attributes["rotation"] = std::isfinite(angle) ? angle : 0;
            m_largestAngle = std::max(m_largestAngle, std::abs(angle));
        }
        if (!cell(m_columns.track).empty())
            annotation.attributes["track_id"] = cell(m_columns.track);
        promoteAttributes(annotation);
    }

    void addTo(ParsedLabels& labels)
    {
        if (!m_columns.label)
            m_found.problems.push_back(
                {Problem::Kind::Classes, m_file,
                 "no column is called class or label, so all boxes are of the class 'object'"});
        const std::string order =
            m_source.hints().boxes.empty() ? statedOrder() : m_source.hints().boxes;
        const double degreesPerUnit = unitOfAngles();
        const bool normalised = countBoxes([](const Box& box) {
                                    return std::max({box.x, box.y, box.width, box.height}) > 1.5;
                                }) == 0 &&
                                countBoxes([](const Box& box) {
                                    return std::fmod(box.width, 1) != 0 ||
                                           std::fmod(box.x, 1) != 0 ||
                                           std::fmod(box.height, 1) != 0;
                                }) > 0;
        for (ParsedImage& image : m_found.images) {
            image.units = normalised ? ParsedImage::Units::Shares : ParsedImage::Units::Pixels;
            for (ParsedObject& object : image.objects) {
                Annotation& annotation = object.annotation;
                annotation.shape.box = boxInOrder(annotation.shape.box, order);
                if (m_columns.angle)
                    std::get<double>(annotation.attributes["rotation"]) *= degreesPerUnit;
                promoteRotation(annotation);
            }
            labels.images.push_back(std::move(image));
        }
        std::ranges::move(m_found.problems, std::back_inserter(labels.problems));
    }

private:
    ParsedImage& imageNamed(const std::string& name, Split split)
    {
        const auto [place, isNew] = m_places.emplace(nameOf(split) + name, m_found.images.size());
        if (isNew)
            m_found.images.push_back({.labelFile = m_file, .names = {name}, .split = split});
        return m_found.images[place->second];
    }

    std::string nameOfClass(const std::string& label) const
    {
        const auto found = m_names.find(label);
        return found == m_names.end() ? label : found->second;
    }

    std::ptrdiff_t countBoxes(const std::function<bool(const Box&)>& test) const
    {
        std::ptrdiff_t count = 0;
        for (const ParsedImage& image : m_found.images)
            count += std::ranges::count_if(image.objects, [&](const ParsedObject& object) {
                return test(object.annotation.shape.box);
            });
        return count;
    }

    std::string statedOrder()
    {
        constexpr std::ptrdiff_t fewestToJudgeBy = 5;
        if (!m_columns.packed)
            return m_columns.order;
        const std::string& title = m_columns.header[*m_columns.packed];
        const std::ptrdiff_t all = countBoxes([](const Box&) { return true; });
        const std::ptrdiff_t corners =
            countBoxes([](const Box& box) { return box.width > box.x && box.height > box.y; });
        if (all < fewestToJudgeBy || (corners < all && 4 * corners > 3 * all))
            throw badInput(
                std::format("the column '{}' does not say what its four numbers are", title),
                m_file,
                "choose the box format: two corners (--boxes xyxy), a corner and a size "
                "(--boxes xywh), or a centre and a size (--boxes cxcywh)");
        const std::string order = corners == all ? "xyxy" : "xywh";
        m_found.problems.push_back(
            {Problem::Kind::Interpretation, m_file,
             std::format("the column '{}' is read as {}, the box format that fits its "
                         "numbers; if the boxes are misplaced, import again with another box "
                         "format (--boxes NAME --existing replace)",
                         title, order)});
        return order;
    }

    double unitOfAngles()
    {
        if (!m_columns.angle)
            return 1;
        const std::string& title = m_columns.header[*m_columns.angle];
        const bool areDegrees =
            contains(caseFolded(title), "deg") ||
            (!contains(caseFolded(title), "rad") && m_largestAngle > 2 * std::numbers::pi);
        if (m_largestAngle > 0)
            m_found.problems.push_back(
                {Problem::Kind::Interpretation, m_file,
                 std::format("the column '{}' is read as {}, clockwise about the centre of the box",
                             title, areDegrees ? "degrees" : "radians")});
        return areDegrees ? 1 : 180 / std::numbers::pi;
    }

    const ImportSource& m_source;
    const Path& m_file;
    CsvColumns m_columns;
    const ClassNames& m_names;
    Split m_split;
    ParsedLabels m_found;
    double m_largestAngle = 0;
    std::unordered_map<std::string, std::size_t> m_places;
};

void readCsv(const ImportSource& source, const ClassNames& names, const Path& file,
             ParsedLabels& labels)
{
    const std::string text = source.text(file);
    std::optional<CsvBody> body = findCsvBody(text);
    if (!body)
        throw badInput("this table is in an unknown format, as it has no header with columns for "
                       "an image and a box",
                       file,
                       "use column names such as filename, class, xmin, ymin, xmax, ymax; labels "
                       "of whole images, without boxes, cannot train a detector");
    if (!body->columns.ambiguity.empty())
        throw badInput(body->columns.ambiguity, file, "remove or rename one of them");
    Table table(source, file, std::move(body->columns), names);
    while (const std::optional<CsvRow> row = body->rows.next())
        table.add(*row);
    table.addTo(labels);
}

LabelFormat::FileReader csvReaderFor(const ReadingContext& context, ParsedLabels& /*shared*/)
{
    return std::bind_front(readCsv, std::cref(context.source), classNamesNear(context.source));
}

bool looksLikeBoxes(const Path& /*file*/, std::string_view start)
{
    return findCsvBody(start).has_value();
}

bool describesClasses(const Path& file)
{
    return contains(toUtf8(file.filename()), "class-descriptions");
}

} // namespace

LabelFormat csvFormat()
{
    return {.name = "csv",
            .title = "CSV",
            .extensions = {".csv", ".tsv"},
            .hasFilePerImage = false,
            .recognises = looksLikeBoxes,
            .readerFor = csvReaderFor,
            .isDefaultForExtension = true,
            .isCompanion = describesClasses};
}

} // namespace headroom
