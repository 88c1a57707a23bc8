#include "engine/project/dataset_tables.h"

#include "engine/dataset/dataset_json.h"
#include "engine/text/phrases.h"

namespace headroom {

namespace {

/// A column that holds JSON is NULL, and reads as empty, while its value is the default.
template <typename Value>
std::string jsonColumn(const Value& value)
{
    return value == Value() ? "" : toText(value);
}

template <typename Value>
Value fromJsonColumn(const std::string& text, const Path& file)
{
    return text.empty()
               ? Value()
               : readingJson(file, [&] { return parseJson(text, file).template get<Value>(); });
}

/// Reading a column is most of the time of opening a project, so one of them says which to skip.
Annotation objectIn(Statement& row, const Path& file)
{
    const auto has = [flags = row.integer(7)](int flag) { return (flags & flag) != 0; };
    Annotation object{row.integer(1),
                      {row.real(2), row.real(3), row.real(4), row.real(5)},
                      has(1),
                      has(2),
                      row.integer(6)};
    if (has(4))
        object.shape = {object.shape.box, fromJsonColumn<ShapeParts>(row.text(8), file)};
    if (has(8))
        object.trackId = row.integer(9);
    if (has(16))
        object.attributes = attributesFromJson(fromJsonColumn<Json>(row.text(10), file));
    return object;
}

} // namespace

Statement& DatasetTables::run(const char* sql, std::initializer_list<Statement::Value> values)
{
    auto found = m_prepared.find(sql);
    if (found == m_prepared.end())
        found = m_prepared.emplace(sql, m_database.prepare(sql)).first;
    found->second.run(values);
    return found->second;
}

std::vector<ObjectClass> DatasetTables::classes()
{
    std::vector<ObjectClass> all;
    for (Statement& row = run("SELECT id, name, ifnull(colour, -1), absorbed, skeleton, "
                              "supercategory, gap_before FROM classes ORDER BY id");
         row.next();) {
        const std::int64_t colour = row.integer(2);
        all.push_back(
            {row.integer(0), row.text(1),
             colour < 0 ? std::nullopt : std::optional(static_cast<std::uint32_t>(colour)),
             fromJsonColumn<std::vector<ClassId>>(row.text(3), m_database.file()),
             fromJsonColumn<Skeleton>(row.text(4), m_database.file()), row.text(5),
             static_cast<int>(row.integer(6))});
    }
    return all;
}

std::vector<Image> DatasetTables::images(ImageId first, ImageId last)
{
    std::vector<Image> all;
    for (Statement& row =
             run("SELECT id, file, width, height, split, labelled, reviewed, suggestions, "
                 "(SELECT count(*) FROM annotations WHERE image_id = images.id), "
                 "ignored, fingerprint, group_id, rejected "
                 "FROM images WHERE id BETWEEN ? AND ? ORDER BY id",
                 {first, last});
         row.next();) {
        Image& image = all.emplace_back(
            Image{.id = row.integer(0),
                  .file = m_folder / pathFromUtf8(row.text(1)),
                  .size = {static_cast<int>(row.integer(2)), static_cast<int>(row.integer(3))},
                  .split = splitNamed(row.text(4)),
                  .labelled = row.integer(5) != 0,
                  .reviewed = row.integer(6) != 0,
                  .fingerprint = Fingerprint::decoded(row.text(10)),
                  .group = row.integer(11)});
        image.ignored = fromJsonColumn<std::vector<Box>>(row.text(9), m_database.file());
        image.rejected = fromJsonColumn<std::vector<Box>>(row.text(12), m_database.file());
        image.suggestions = fromJsonColumn<std::vector<Suggestion>>(row.text(7), m_database.file());
        image.annotations.reserve(static_cast<std::size_t>(row.integer(8)));
    }

    auto image = all.begin();
    for (Statement& row = run("SELECT image_id, class_id, x, y, width, height, id, crowd + 2 * "
                              "difficult + 4 * (parts IS NOT NULL) + 8 * (track_id IS NOT NULL) + "
                              "16 * (attributes IS NOT NULL), parts, track_id, attributes FROM "
                              "annotations WHERE image_id BETWEEN ? AND ? ORDER BY image_id, id",
                              {first, last});
         row.next();) {
        image = std::ranges::find(image, all.end(), row.integer(0), &Image::id);
        if (image == all.end())
            throw badInput("this project is damaged, as a box belongs to no image",
                           m_database.file());
        image->annotations.push_back(objectIn(row, m_database.file()));
    }
    return all;
}

PixelMapping DatasetTables::mapping()
{
    PixelMapping stored;
    for (Statement& row = run("SELECT black, white FROM levels"); row.next();)
        stored.levels = {row.real(0), row.real(1)};
    for (Statement& row = run("SELECT red, green, blue FROM bands"); row.next();)
        stored.bands = parseBands(join({row.text(0), row.text(1), row.text(2)}, ","));
    return stored;
}

void DatasetTables::setMapping(const PixelMapping& mapping)
{
    run("DELETE FROM levels");
    run("DELETE FROM bands");
    if (const std::optional<Levels>& levels = mapping.levels)
        run("INSERT INTO levels VALUES (?, ?)", {levels->black, levels->white});
    if (const std::optional<Bands>& bands = mapping.bands)
        run("INSERT INTO bands VALUES (?, ?, ?)", {(*bands)[0], (*bands)[1], (*bands)[2]});
}

std::vector<Problem> DatasetTables::problems()
{
    std::vector<Problem> all;
    for (Statement& row =
             run("SELECT kind, problems.file, message, images.file, place, labelled FROM problems "
                 "LEFT JOIN images ON images.id = image_id "
                 "WHERE image_id IS NULL OR images.id IS NOT NULL ORDER BY problems.rowid");
         row.next();) {
        const Problem::Kind kind = problemKindNamed(row.text(0));
        if (kind != Problem::Kind::UnlabelledImage || row.integer(5) == 0)
            all.push_back({kind, pathFromUtf8(row.text(1)), row.text(2),
                           row.text(3).empty() ? Path() : m_folder / pathFromUtf8(row.text(3)),
                           fromJsonColumn<std::optional<Box>>(row.text(4), m_database.file())});
    }
    return all;
}

void DatasetTables::putProblems(const std::vector<Problem>& problems,
                                const std::vector<Path>& relabelled)
{
    if (m_database.integer("SELECT 1 FROM problems LIMIT 1") != 0) {
        for (const Path& image : relabelled)
            run("DELETE FROM problems WHERE file = ? OR image_id = (SELECT id FROM images WHERE "
                "file = ?)",
                {toUtf8(image), storedPathOf(image)});
        for (const Problem& problem : problems)
            run("DELETE FROM problems WHERE file = ?", {toUtf8(problem.file)});
    }
    for (const Problem& problem : problems)
        run("INSERT INTO problems VALUES (?, ?, ?, (SELECT id FROM images WHERE file = ?), "
            "nullif(?, ''))",
            {nameOf(problem.kind), toUtf8(problem.file), problem.message,
             storedPathOf(problem.image), jsonColumn(problem.place)});
}

std::string DatasetTables::storedPathOf(const Path& image) const
{
    return toUtf8(image.native().starts_with(m_folder.native()) && isInside(image, m_folder)
                      ? image.lexically_relative(m_folder)
                      : image);
}

void DatasetTables::put(const ObjectClass& objectClass)
{
    run("INSERT INTO classes (id, name, colour, absorbed, skeleton, supercategory, gap_before) "
        "VALUES (?, ?, "
        "nullif(?, -1), ?, nullif(?, ''), ?, ?) ON CONFLICT (id) DO UPDATE SET (name, colour, "
        "absorbed, skeleton, supercategory, gap_before) = "
        "(excluded.name, excluded.colour, excluded.absorbed, excluded.skeleton, "
        "excluded.supercategory, excluded.gap_before)",
        {objectClass.id, objectClass.name,
         objectClass.colour ? std::int64_t{*objectClass.colour} : -1, toText(objectClass.absorbed),
         jsonColumn(objectClass.skeleton), objectClass.supercategory, objectClass.gapBefore});
}

void DatasetTables::put(const Image& image)
{
    run("INSERT INTO images (id, file, width, height, split, labelled, reviewed, suggestions, "
        "ignored, fingerprint, group_id, rejected) "
        "VALUES (?, ?, ?, ?, ?, ?, ?, nullif(?, ''), nullif(?, ''), nullif(?, ''), ?, nullif(?, "
        "'')) "
        "ON CONFLICT (id) DO UPDATE SET "
        "(file, width, height, split, labelled, reviewed, suggestions, ignored, fingerprint, "
        "group_id, rejected) = "
        "(excluded.file, excluded.width, excluded.height, excluded.split, excluded.labelled, "
        "excluded.reviewed, excluded.suggestions, excluded.ignored, excluded.fingerprint, "
        "excluded.group_id, excluded.rejected)",
        {image.id, storedPathOf(image.file), image.size.width, image.size.height,
         nameOf(image.split), image.labelled, image.reviewed, jsonColumn(image.suggestions),
         jsonColumn(image.ignored), image.fingerprint ? image.fingerprint->encoded() : "",
         image.group, jsonColumn(image.rejected)});
    std::vector<Statement::Value> boxes;
    for (const Annotation& object : image.annotations) {
        const auto [x, y, width, height] = object.shape.box;
        if (object.shape.isPlainBox() && !object.trackId && object.attributes.empty())
            boxes.insert(boxes.end(), {image.id, object.id, object.classId, x, y, width, height,
                                       object.crowd, object.difficult});
        else
            put(image.id, object);
    }
    putBoxes(boxes);
}

/// One statement for many rows takes half the time of one for each.
void DatasetTables::putBoxes(std::span<const Statement::Value> values)
{
    constexpr std::size_t columns = 9;
    constexpr std::size_t mostRows = 32;
    while (!values.empty()) {
        const std::size_t rows = std::min(values.size() / columns, mostRows);
        auto found = m_boxInserts.find(rows);
        if (found == m_boxInserts.end())
            found =
                m_boxInserts
                    .emplace(rows,
                             m_database.prepare(
                                 "INSERT OR REPLACE INTO annotations (image_id, id, class_id, x, "
                                 "y, width, height, crowd, difficult) VALUES " +
                                 join(std::vector<std::string>(rows, "(?, ?, ?, ?, ?, ?, ?, ?, ?)"),
                                      ", ")))
                    .first;
        found->second.runWith(values.first(rows * columns));
        values = values.subspan(rows * columns);
    }
}

void DatasetTables::put(ImageId image, const Annotation& object)
{
    const auto [x, y, width, height] = object.shape.box;
    run("INSERT OR REPLACE INTO annotations (image_id, id, class_id, x, y, width, height, crowd, "
        "difficult, parts, track_id, attributes) "
        "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, nullif(?, ''), iif(?, ?, NULL), nullif(?, ''))",
        {image, object.id, object.classId, x, y, width, height, object.crowd, object.difficult,
         jsonColumn(object.shape.parts()), object.trackId.has_value(), object.trackId.value_or(0),
         object.attributes.empty() ? "" : toText(attributesToJson(object.attributes))});
}

void DatasetTables::releaseFileOf(ImageId image)
{
    run("UPDATE images SET file = char(0) || id WHERE id = ?", {image});
}

void DatasetTables::removeObject(ImageId image, ObjectId object)
{
    run("DELETE FROM annotations WHERE image_id = ? AND id = ?", {image, object});
}

FreeIds DatasetTables::freeIds()
{
    return {m_database.integer("SELECT seq FROM sqlite_sequence WHERE name = 'classes'") + 1,
            m_database.integer("SELECT seq FROM sqlite_sequence WHERE name = 'images'") + 1};
}

void DatasetTables::removeClass(ClassId id)
{
    run("DELETE FROM classes WHERE id = ?", {id});
}

void DatasetTables::removeImage(ImageId id)
{
    run("DELETE FROM images WHERE id = ?", {id});
}

} // namespace headroom
