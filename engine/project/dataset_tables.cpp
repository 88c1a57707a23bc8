#include "engine/project/dataset_tables.h"

#include "engine/dataset/dataset_json.h"

namespace headroom {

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
    for (Statement& row =
             run("SELECT id, name, ifnull(colour, -1), absorbed FROM classes ORDER BY id");
         row.next();) {
        const std::int64_t colour = row.integer(2);
        all.push_back(
            {row.integer(0), row.text(1),
             colour < 0 ? std::nullopt : std::optional(static_cast<std::uint32_t>(colour)),
             parseJson(row.text(3), m_database.file()).get<std::vector<ClassId>>()});
    }
    return all;
}

std::vector<Image> DatasetTables::images(ImageId first, ImageId last)
{
    std::vector<Image> all;
    for (Statement& row =
             run("SELECT id, file, width, height, split, labelled, reviewed, proposals, "
                 "(SELECT count(*) FROM annotations WHERE image_id = images.id), "
                 "ignored, fingerprint, group_id "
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
        if (const std::string ignored = row.text(9); !ignored.empty())
            parseJson(ignored, m_database.file()).get_to(image.ignored);
        if (const std::string suggestions = row.text(7); !suggestions.empty())
            parseJson(suggestions, m_database.file()).get_to(image.suggestions);
        image.annotations.reserve(static_cast<std::size_t>(row.integer(8)));
    }

    auto image = all.begin();
    for (Statement& row = run("SELECT image_id, class_id, x, y, width, height, crowd + 2 * "
                              "difficult, parts FROM annotations "
                              "WHERE image_id BETWEEN ? AND ? ORDER BY image_id, id",
                              {first, last});
         row.next();) {
        image = std::ranges::find(image, all.end(), row.integer(0), &Image::id);
        if (image == all.end())
            throw badInput("this project is damaged, as a box belongs to no image",
                           m_database.file());
        const std::int64_t flags = row.integer(6);
        const std::string parts = row.text(7);
        image->annotations.push_back(
            {row.integer(1),
             {row.real(2), row.real(3), row.real(4), row.real(5)},
             flags % 2 == 1,
             flags >= 2,
             parts.empty() ? Parts{} : parseJson(parts, m_database.file()).get<Parts>()});
    }
    return all;
}

std::optional<Levels> DatasetTables::levels()
{
    std::optional<Levels> stored;
    for (Statement& row = run("SELECT black, white FROM levels"); row.next();)
        stored = {row.real(0), row.real(1)};
    return stored;
}

void DatasetTables::setLevels(const std::optional<Levels>& levels)
{
    run("DELETE FROM levels");
    if (levels)
        run("INSERT INTO levels VALUES (?, ?)", {levels->black, levels->white});
}

ClassId DatasetTables::put(const ObjectClass& objectClass)
{
    const Statement& upsert = run("INSERT INTO classes (id, name, colour, absorbed) VALUES "
                                  "(nullif(?, 0), ?, nullif(?, -1), ?) "
                                  "ON CONFLICT (id) DO UPDATE SET name = excluded.name, colour = "
                                  "excluded.colour, absorbed = excluded.absorbed",
                                  {objectClass.id, objectClass.name,
                                   objectClass.colour ? std::int64_t{*objectClass.colour} : -1,
                                   toText(objectClass.absorbed)});
    return objectClass.id != 0 ? objectClass.id : upsert.insertedId();
}

void DatasetTables::insert(const Image& image)
{
    const Path stored =
        isInside(image.file, m_folder) ? image.file.lexically_relative(m_folder) : image.file;
    run("INSERT INTO images (id, file, width, height, split, labelled, reviewed, proposals, "
        "ignored, fingerprint, group_id) "
        "VALUES (?, ?, ?, ?, ?, ?, ?, nullif(?, ''), nullif(?, ''), nullif(?, ''), ?)",
        {image.id, toUtf8(stored), image.size.width, image.size.height, nameOf(image.split),
         image.labelled, image.reviewed, image.suggestions.empty() ? "" : toText(image.suggestions),
         image.ignored.empty() ? "" : toText(image.ignored),
         image.fingerprint ? image.fingerprint->encoded() : "", image.group});
    for (const auto& [classId, box, crowd, difficult, parts] : image.annotations)
        run("INSERT INTO annotations (image_id, class_id, x, y, width, height, crowd, difficult, "
            "parts) VALUES (?, ?, ?, ?, ?, ?, ?, ?, nullif(?, ''))",
            {image.id, classId, box.x, box.y, box.width, box.height, crowd, difficult,
             parts.empty() ? "" : toText(parts)});
}

void DatasetTables::setGroup(ImageId image, ImageId group)
{
    run("UPDATE images SET group_id = ? WHERE id = ?", {group, image});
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
