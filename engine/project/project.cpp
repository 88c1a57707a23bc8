#include "engine/project/project.h"

#include "engine/core/files.h"
#include "engine/dataset/dataset_json.h"
#include "engine/dataset/splits.h"
#include "engine/project/schema.h"

#include <map>
#include <unordered_map>

namespace headroom {
namespace {

constexpr const char* storeName = "project.sqlite";

/// Takes out of `incoming` the images that have nothing to add to `existing`.
std::vector<Path> dropKnownImages(std::vector<Image>& incoming, const Dataset& existing)
{
    std::unordered_map<Path, const Image*> known;
    for (const Image& image : existing.images)
        known.emplace(image.file, &image);
    std::vector<Path> conflicts;
    std::erase_if(incoming, [&](const Image& image) {
        const auto found = known.find(image.file);
        if (found == known.end())
            return false;
        const Image& held = *found->second;
        if (held.labelled && image.labelled && held.annotations != image.annotations)
            conflicts.push_back(image.file);
        return held.labelled || !image.labelled;
    });
    return conflicts;
}

} // namespace

bool Project::existsAt(const Path& folder)
{
    std::error_code ignored;
    return fs::is_regular_file(folder / storeName, ignored);
}

Project Project::open(const Path& folder)
{
    if (folder.filename() == storeName && fs::is_regular_file(folder))
        return Project(folder.parent_path());
    if (!existsAt(folder))
        throw badInput("there is no Headroom project here", folder,
                       "import a dataset to create one");
    return Project(folder);
}

Project Project::openOrCreate(const Path& folder)
{
    createFolder(folder);
    return Project(folder);
}

Project::Project(const Path& folder)
    : m_folder(fs::weakly_canonical(absolutePath(folder))), m_database(m_folder / storeName)
{
    migrate(m_database);
}

Dataset Project::dataset()
{
    Dataset result;
    m_database.read([&] { result = readDataset(); });
    return result;
}

Dataset Project::readDataset()
{
    Dataset dataset;
    for (Statement row = m_database.run("SELECT id, name FROM classes ORDER BY id"); row.next();)
        dataset.classes.push_back({row.integer(0), row.text(1)});

    std::unordered_map<ImageId, std::size_t> positions;
    for (Statement row = m_database.run(
             "SELECT id, file, width, height, split, labelled FROM images ORDER BY id");
         row.next();) {
        positions[row.integer(0)] = dataset.images.size();
        dataset.images.push_back(
            {.id = row.integer(0),
             .file = m_folder / pathFromUtf8(row.text(1)),
             .size = {static_cast<int>(row.integer(2)), static_cast<int>(row.integer(3))},
             .split = splitNamed(row.text(4)),
             .labelled = row.integer(5) != 0});
    }

    for (Statement row = m_database.run("SELECT image_id, class_id, x, y, width, height, crowd, "
                                        "difficult, parts FROM annotations ORDER BY id");
         row.next();) {
        const std::string parts = row.text(8);
        dataset.images[positions.at(row.integer(0))].annotations.push_back(
            {.classId = row.integer(1),
             .box = {row.real(2), row.real(3), row.real(4), row.real(5)},
             .crowd = row.integer(6) != 0,
             .difficult = row.integer(7) != 0,
             .parts = parts.empty() ? Parts{} : parseJson(parts, m_database.file()).get<Parts>()});
    }
    return dataset;
}

std::vector<Problem> Project::importProblems()
{
    std::vector<Problem> problems;
    for (Statement row = m_database.run("SELECT file, message FROM import_problems ORDER BY rowid");
         row.next();)
        problems.push_back({pathFromUtf8(row.text(0)), row.text(1)});
    return problems;
}

Project::Addition Project::add(Dataset incoming, const std::vector<Problem>& problems)
{
    Addition addition;
    m_database.write([&] {
        const Dataset existing = readDataset();
        adoptClasses(incoming, existing);
        addition.conflicts = dropKnownImages(incoming.images, existing);
        addition.movedToVal =
            completeSplits(incoming.images, !existing.labelledImages(Split::Val).empty());
        addition.images = incoming.images.size();
        addition.boxes = incoming.boxCount();
        addition.hasTrainImages = !existing.labelledImages(Split::Train).empty() ||
                                  !incoming.labelledImages(Split::Train).empty();
        store(incoming.images);

        Statement insert =
            m_database.prepare("INSERT OR IGNORE INTO import_problems VALUES (?, ?)");
        for (const Problem& problem : problems)
            insert.run({toUtf8(problem.file), problem.message});
    });
    return addition;
}

void Project::adoptClasses(Dataset& incoming, const Dataset& existing)
{
    Statement insert = m_database.prepare("INSERT INTO classes (name) VALUES (?)");
    std::map<ClassId, ClassId> projectIds;
    for (const ObjectClass& objectClass : incoming.classes) {
        const std::optional<ClassId> known = existing.classNamed(objectClass.name);
        if (!known)
            insert.run({objectClass.name});
        projectIds[objectClass.id] = known ? *known : insert.insertedId();
    }
    for (Image& image : incoming.images) {
        for (Annotation& annotation : image.annotations)
            annotation.classId = projectIds.at(annotation.classId);
    }
}

void Project::store(const std::vector<Image>& images)
{
    Statement upsertImage = m_database.prepare(
        "INSERT INTO images (file, width, height, split, labelled) VALUES (?, ?, ?, ?, ?) "
        "ON CONFLICT (file) DO UPDATE SET width = excluded.width, height = excluded.height, "
        "split = excluded.split, labelled = excluded.labelled RETURNING id");
    Statement insertAnnotation = m_database.prepare(
        "INSERT INTO annotations (image_id, class_id, x, y, width, height, crowd, difficult, "
        "parts) VALUES (?, ?, ?, ?, ?, ?, ?, ?, nullif(?, ''))");

    for (const Image& image : images) {
        // Images inside the project's folder move with it.
        const Path stored =
            isInside(image.file, m_folder) ? image.file.lexically_relative(m_folder) : image.file;
        upsertImage.run({toUtf8(stored), image.size.width, image.size.height, nameOf(image.split),
                         image.labelled});
        upsertImage.next();
        const ImageId id = upsertImage.integer(0);
        for (const auto& [classId, box, crowd, difficult, parts] : image.annotations)
            insertAnnotation.run({id, classId, box.x, box.y, box.width, box.height, crowd,
                                  difficult, parts.empty() ? "" : toText(parts)});
    }
}

} // namespace headroom
