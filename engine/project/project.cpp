#include "engine/project/project.h"

#include "engine/dataset/near_duplicates.h"
#include "engine/project/dataset_tables.h"
#include "engine/project/label_copies.h"
#include "engine/project/schema.h"
#include "engine/system/file_lock.h"
#include "engine/system/files.h"
#include "engine/system/platform.h"

#include <map>
#include <ranges>
#include <unordered_map>
#include <utility>

namespace headroom {
namespace {

/// Aside, so that a store which is empty can only be a damaged one.
void createStore(const Path& store)
{
    const std::optional<FileLock> lock =
        FileLock::acquire(Path(store) += ".lock", std::chrono::seconds(30));
    if (!lock)
        throw failure("another program is creating this project", store.parent_path());
    if (fs::exists(store))
        return;
    const Path aside = Path(store) += ".new";
    removeFile(aside);
    {
        Database database(aside);
        createSchema(database);
    }
    replaceFile(aside, store);
}

/// SQLite would create it.
Path requireStore(const Path& store)
{
    if (!fs::exists(store))
        throw damagedStore(store, "its file is missing");
    return store;
}

/// Takes out of `incoming` the images that have nothing to add to `existing`. The others get the id
/// that they have there, or 0.
std::vector<Path> dropKnownImages(std::vector<Image>& incoming, const Dataset& existing,
                                  const Project::AddOptions& options)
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
        const auto misreading = options.misreadings.find(image.file);
        const bool corrects = differs && misreading != options.misreadings.end() &&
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

Dataset allOf(DatasetTables& tables)
{
    return {tables.classes(), tables.images(0, std::numeric_limits<ImageId>::max()),
            tables.levels()};
}

void adoptClasses(Dataset& incoming, Project::AddOptions& options, const Dataset& existing,
                  DatasetTables& tables)
{
    std::map<ClassId, ClassId> projectIds;
    for (const ObjectClass& objectClass : incoming.classes) {
        const std::optional<ClassId> known = existing.classNamed(objectClass.name);
        projectIds[objectClass.id] =
            known ? *known
                  : tables.put(
                        ObjectClass{.name = objectClass.name, .skeleton = objectClass.skeleton});
    }
    const auto renumber = [&projectIds](std::vector<Annotation>& annotations) {
        for (Annotation& annotation : annotations)
            annotation.classId = projectIds[annotation.classId];
        numberObjects(annotations);
    };
    for (Image& image : incoming.images)
        renumber(image.annotations);
    for (auto& [file, annotations] : options.misreadings)
        renumber(annotations);
}

/// Where an earlier release has stored the same boxes, it has not kept what it had to leave out.
void adoptIgnoredRegions(const std::vector<Image>& incoming, const Dataset& existing,
                         DatasetTables& tables)
{
    std::unordered_map<Path, const Image*> unfinished;
    for (const Image& image : incoming) {
        if (!image.ignored.empty())
            unfinished.emplace(image.file, &image);
    }
    for (const Image& held : existing.images) {
        if (const auto found = unfinished.find(held.file);
            found != unfinished.end() && !held.reviewed &&
            sameObjects(held.annotations, found->second->annotations, 0.01)) {
            Image amended = held;
            amended.ignored = found->second->ignored;
            tables.put(amended);
        }
    }
}

/// Gives ids to the new ones of `incoming`, and groups to all of the project's images.
void numberAndGroup(std::vector<Image>& incoming, Dataset& existing, DatasetTables& tables)
{
    std::map<ImageId, Image*> byId;
    for (Image& image : existing.images)
        byId[image.id] = &image;
    for (ImageId freeId = tables.freeIds().forImage; Image& image : incoming) {
        image.id = image.id == 0 ? freeId++ : image.id;
        byId[image.id] = &image;
    }
    const auto images = byId | std::views::values;
    const std::vector<ImageId> groups =
        groupsOf(std::vector<const Image*>(images.begin(), images.end()));
    for (auto group = groups.begin(); Image* image : images) {
        if (image->group != *group && existing.findImage(image->id))
            tables.setGroup(image->id, *group);
        image->group = *group++;
    }
}

template <typename Item>
bool startsFrom(const Change<Item>& change, const std::vector<Item>& stored)
{
    const auto found = std::ranges::find(stored, change.id(), &Item::id);
    return found == stored.end() ? !change.before : change.before == *found;
}

bool startsFrom(const Edit& edit, DatasetTables& tables)
{
    return (!edit.changesLevels() || edit.levels.before == tables.levels()) &&
           std::ranges::all_of(edit.classes,
                               [classes = tables.classes()](const auto& change) {
                                   return startsFrom(change, classes);
                               }) &&
           std::ranges::all_of(edit.images, [&](const auto& change) {
               const std::vector<Image> stored = tables.images(change.id(), change.id());
               return change.startsFrom(stored.empty() ? nullptr : &stored.front());
           });
}

void storeImage(const ImageChange& image, DatasetTables& tables)
{
    if (image.before != image.after)
        tables.put(*image.after);
    for (const auto& [before, after] : image.objects) {
        if (after)
            tables.put(image.id(), *after);
        else
            tables.removeObject(image.id(), before->id);
    }
}

void store(const Edit& edit, DatasetTables& tables)
{
    if (edit.changesLevels())
        tables.setLevels(edit.levels.after);
    // No box may lack its class at any time.
    for (const auto& [before, after] : edit.classes) {
        if (after)
            tables.put(*after);
    }
    // All files are given up first, since one image may take another's.
    for (const ImageChange& image : edit.images) {
        if (!image.after)
            tables.removeImage(image.id());
        else if (image.before && image.before->file != image.after->file)
            tables.releaseFileOf(image.id());
    }
    for (const ImageChange& image : edit.images) {
        if (image.after)
            storeImage(image, tables);
    }
    for (const auto& [before, after] : edit.classes) {
        if (!after)
            tables.removeClass(before->id);
    }
}

} // namespace

bool Project::existsAt(const Path& folder)
{
    std::error_code ignored;
    return fs::is_regular_file(storeIn(folder), ignored) || !labelCopiesOf(storeIn(folder)).empty();
}

Project Project::open(const Path& folder)
{
    if (folder == storeIn(folder.parent_path()) && fs::is_regular_file(folder))
        return Project(folder.parent_path());
    if (!existsAt(folder))
        throw badInput("there is no Headroom project here", folder,
                       "import a dataset to create one");
    return Project(folder);
}

Project Project::openOrCreate(const Path& folder)
{
    createFolder(folder);
    if (!existsAt(folder))
        createStore(storeIn(folder));
    return Project(folder);
}

Project::Project(const Path& folder)
    : m_folder(fs::weakly_canonical(absolutePath(folder))),
      m_database(requireStore(storeIn(m_folder))),
      m_hasChanged(migrate(m_database))
{
}

Project::~Project()
{
    backUpLabels();
}

void Project::backUpLabels() noexcept
try {
    if (std::exchange(m_hasChanged, false))
        addLabelCopy(m_database);
} catch (const std::exception&) {
    m_hasChanged = true;
}

Project Project::copyTo(const Path& folder)
{
    m_database.copyTo(storeIn(folder));
    return Project(folder);
}

std::string Project::id()
{
    Statement row = m_database.run("SELECT id FROM identity");
    return row.next() ? row.text(0) : std::string();
}

std::vector<ObjectClass> Project::classes()
{
    return DatasetTables(m_database, m_folder).classes();
}

bool Project::lacksFingerprints()
{
    return m_database.integer("SELECT 1 FROM images WHERE fingerprint IS NULL LIMIT 1") != 0;
}

Dataset Project::dataset()
{
    Dataset result;
    m_database.read([&] {
        DatasetTables tables(m_database, m_folder);
        result = allOf(tables);
    });
    return result;
}

FreeIds Project::freeIds()
{
    return DatasetTables(m_database, m_folder).freeIds();
}

bool Project::apply(const Edit& edit)
{
    bool applies = false;
    try {
        m_database.write([&] {
            DatasetTables tables(m_database, m_folder);
            applies = startsFrom(edit, tables);
            if (applies)
                store(edit, tables);
        });
    } catch (const Error& error) {
        // The other program has taken that name or file, or has used or deleted that class.
        if (error.kind() != Error::Kind::Conflict)
            throw;
        return false;
    }
    m_hasChanged = m_hasChanged || (applies && !edit.empty());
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
                                 const std::vector<Problem>& problems, AddOptions options)
{
    const bool hadFolder = fs::exists(folder);
    const bool hadStore = existsAt(folder);
    try {
        return openOrCreate(folder).add(std::move(incoming), problems, std::move(options));
    } catch (const Error& error) {
        std::error_code ignored;
        // After any other error, the store may be one that another program has just created.
        if (!hadStore && error.kind() == Error::Kind::Cancelled)
            fs::remove(storeIn(folder), ignored);
        if (!hadFolder)
            fs::remove(folder, ignored);
        throw;
    }
}

Project::Addition Project::add(Dataset incoming, const std::vector<Problem>& problems,
                               AddOptions options)
{
    Addition addition;
    m_database.write([&] {
        DatasetTables tables(m_database, m_folder);
        Dataset existing = allOf(tables);
        adoptClasses(incoming, options, existing, tables);
        adoptIgnoredRegions(incoming.images, existing, tables);
        addition.conflicts = dropKnownImages(incoming.images, existing, options);
        numberAndGroup(incoming.images, existing, tables);
        addition.valCut = completeSplits(incoming.images, existing);
        addition.boxes = incoming.boxCount();
        addition.hasTrainImages = !existing.labelledImages(Split::Train).empty() ||
                                  !incoming.labelledImages(Split::Train).empty();
        if (!existing.levels)
            tables.setLevels(incoming.levels);
        for (const Image& image : incoming.images) {
            options.monitor.advance(
                {"Storing labels", std::ssize(addition.images), std::ssize(incoming.images)});
            if (existing.findImage(image.id))
                tables.removeImage(image.id);
            tables.put(image);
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
    m_hasChanged = true;
    return addition;
}

} // namespace headroom
