#include "engine/project/project.h"

#include "engine/core/files.h"
#include "engine/dataset/splits.h"
#include "engine/project/rows.h"
#include "engine/project/schema.h"

#include <map>
#include <unordered_map>

namespace headroom {
namespace {

constexpr const char* storeName = "project.sqlite";

/// Takes out of `incoming` the images that have nothing to add to `existing`. The others get the id
/// that they have there, or 0.
std::vector<Path> dropKnownImages(std::vector<Image>& incoming, const Dataset& existing,
                                  const Project::Circumstances& circumstances)
{
    std::unordered_map<Path, const Image*> known;
    for (const Image& image : existing.images)
        known.emplace(image.file, &image);
    std::vector<Path> conflicts;
    std::vector<Image> kept;
    for (Image& image : incoming) {
        const auto found = known.find(image.file);
        const Image* held = found == known.end() ? nullptr : found->second;
        image.id = held ? held->id : 0;
        const bool differs = held && held->labelled && image.labelled &&
                             !sameObjects(held->annotations, image.annotations, 0.01);
        const auto misreading = circumstances.misreadings.find(image.file);
        const bool corrects = differs && misreading != circumstances.misreadings.end() &&
                              misreading->second == held->annotations;
        if (corrects)
            image.split = held->split;
        else if (differs)
            conflicts.push_back(image.file);
        if (!held || corrects || (!held->labelled && image.labelled))
            kept.push_back(std::move(image));
    }
    incoming = std::move(kept);
    return conflicts;
}

Dataset allOf(Rows& rows)
{
    return {rows.classes(), rows.images(0, std::numeric_limits<ImageId>::max()), rows.levels()};
}

void adoptClasses(Dataset& incoming, Project::Circumstances& circumstances, const Dataset& existing,
                  Rows& rows)
{
    std::map<ClassId, ClassId> projectIds;
    for (const ObjectClass& objectClass : incoming.classes) {
        const std::optional<ClassId> known = existing.classNamed(objectClass.name);
        projectIds[objectClass.id] = known ? *known : rows.put(ObjectClass{0, objectClass.name});
    }
    const auto renumber = [&projectIds](std::vector<Annotation>& annotations) {
        for (Annotation& annotation : annotations)
            annotation.classId = projectIds[annotation.classId];
    };
    for (Image& image : incoming.images)
        renumber(image.annotations);
    for (auto& [file, annotations] : circumstances.misreadings)
        renumber(annotations);
}

template <typename Item>
bool startsFrom(const Change<Item>& change, const std::vector<Item>& stored)
{
    const auto found = std::ranges::find(stored, change.id(), &Item::id);
    return found == stored.end() ? !change.before : change.before == *found;
}

bool startsFrom(const Edit& edit, Rows& rows)
{
    return std::ranges::all_of(edit.classes,
                               [classes = rows.classes()](const auto& change) {
                                   return startsFrom(change, classes);
                               }) &&
           std::ranges::all_of(edit.images, [&](const auto& change) {
               return startsFrom(change, rows.images(change.id(), change.id()));
           });
}

void store(const Edit& edit, Rows& rows)
{
    if (edit.changesLevels())
        rows.setLevels(edit.levels.after);
    // No box may lack its class at any time.
    for (const auto& [before, after] : edit.classes) {
        if (after)
            rows.put(*after);
    }
    for (const auto& [before, after] : edit.images)
        after ? rows.put(*after) : rows.removeImage(before->id);
    for (const auto& [before, after] : edit.classes) {
        if (!after)
            rows.removeClass(before->id);
    }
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
    m_database.read([&] {
        Rows rows(m_database, m_folder);
        result = allOf(rows);
    });
    return result;
}

ClassId Project::lastClassId()
{
    return m_database.integer("SELECT seq FROM sqlite_sequence WHERE name = 'classes'");
}

bool Project::apply(const Edit& edit)
{
    bool applies = false;
    try {
        m_database.write([&] {
            Rows rows(m_database, m_folder);
            applies = startsFrom(edit, rows);
            if (applies)
                store(edit, rows);
        });
    } catch (const Error& error) {
        // The other program has taken that name or file, or has used or deleted that class.
        if (error.kind() != Error::Kind::Conflict)
            throw;
        return false;
    }
    return applies;
}

std::vector<Problem> Project::importProblems()
{
    std::vector<Problem> problems;
    for (Statement row = m_database.run("SELECT file, message FROM import_problems ORDER BY rowid");
         row.next();)
        problems.push_back({pathFromUtf8(row.text(0)), row.text(1)});
    return problems;
}

Project::Addition Project::addTo(const Path& folder, Dataset incoming,
                                 const std::vector<Problem>& problems, Circumstances circumstances)
{
    const bool hadFolder = fs::exists(folder);
    const bool hadStore = existsAt(folder);
    try {
        return openOrCreate(folder).add(std::move(incoming), problems, std::move(circumstances));
    } catch (const Error& error) {
        std::error_code ignored;
        // After any other error, the store may be one that another program has just created.
        if (!hadStore && error.kind() == Error::Kind::Cancelled)
            fs::remove(folder / storeName, ignored);
        if (!hadFolder)
            fs::remove(folder, ignored);
        throw;
    }
}

Project::Addition Project::add(Dataset incoming, const std::vector<Problem>& problems,
                               Circumstances circumstances)
{
    Addition addition;
    m_database.write([&] {
        Rows rows(m_database, m_folder);
        const Dataset existing = allOf(rows);
        adoptClasses(incoming, circumstances, existing, rows);
        addition.conflicts = dropKnownImages(incoming.images, existing, circumstances);
        addition.valCut = completeSplits(incoming.images, existing, circumstances.likenesses);
        addition.boxes = incoming.boxCount();
        addition.hasTrainImages = !existing.labelledImages(Split::Train).empty() ||
                                  !incoming.labelledImages(Split::Train).empty();
        if (!existing.levels)
            rows.setLevels(incoming.levels);
        for (const Image& image : incoming.images) {
            circumstances.monitor.advance(
                {"Storing labels", std::ssize(addition.images), std::ssize(incoming.images)});
            rows.put(image);
            addition.images.push_back(image.file);
        }

        Statement forget = m_database.prepare("DELETE FROM import_problems WHERE file = ?");
        for (const Path& image : addition.images)
            forget.run({toUtf8(image)});
        for (const Problem& problem : problems)
            forget.run({toUtf8(problem.file)});

        Statement insert =
            m_database.prepare("INSERT OR IGNORE INTO import_problems VALUES (?, ?)");
        for (const Problem& problem : problems)
            insert.run({toUtf8(problem.file), problem.message});
    });
    return addition;
}

} // namespace headroom
