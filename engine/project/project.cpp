#include "engine/project/project.h"

#include "engine/project/dataset_tables.h"
#include "engine/project/label_copies.h"
#include "engine/project/schema.h"
#include "engine/system/file_lock.h"
#include "engine/system/files.h"
#include "engine/system/platform.h"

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

Dataset allOf(DatasetTables& tables)
{
    return {tables.classes(), tables.images(0, std::numeric_limits<ImageId>::max()),
            tables.mapping()};
}

template <typename Item>
bool startsFrom(const Change<Item>& change, const std::vector<Item>& stored)
{
    const auto found = std::ranges::find(stored, change.id(), &Item::id);
    return found == stored.end() ? !change.before : change.before == *found;
}

bool startsFrom(const Edit& edit, DatasetTables& tables)
{
    return (!edit.changesMapping() || edit.mapping.before == tables.mapping()) &&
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
    if (edit.changesMapping())
        tables.setMapping(*edit.mapping.after);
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

Path Project::saveLabelsAs(const Path& name)
{
    const Path aside = Path(m_folder / name) += ".new";
    removeFile(aside);
    m_database.copyTo(aside);
    replaceFile(aside, m_folder / name);
    return m_folder / name;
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

PixelMapping Project::mapping()
{
    return DatasetTables(m_database, m_folder).mapping();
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
    return DatasetTables(m_database, m_folder).problems();
}

Merge Project::addTo(const Path& folder, Dataset incoming, MergeOptions options,
                     const ProblemsOf& problemsOf, const Monitor& monitor)
{
    const bool hadFolder = fs::exists(folder);
    const bool hadStore = existsAt(folder);
    try {
        return openOrCreate(folder).add(std::move(incoming), std::move(options), problemsOf,
                                        monitor);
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

Merge Project::add(Dataset incoming, MergeOptions options, const ProblemsOf& problemsOf,
                   const Monitor& monitor)
{
    // Up to 64 MiB, so that a large import does not write its indexes over and over.
    m_database.run("PRAGMA cache_size = -65536");
    Merge merge;
    m_database.write([&] {
        DatasetTables tables(m_database, m_folder);
        merge = mergeInto(allOf(tables), tables.freeIds(), std::move(incoming), std::move(options));
        store(merge.edit, tables);
        for (Progress progress{"Storing labels", 0, std::ssize(merge.added)};
             const Image& image : merge.added) {
            monitor.advance(progress);
            ++progress.done;
            tables.put(image);
        }
        tables.putProblems(problemsOf ? problemsOf(merge) : std::vector<Problem>(), merge.images);
    });
    m_hasChanged = true;
    return merge;
}

} // namespace headroom
