#pragma once

#include "engine/dataset/merging.h"
#include "engine/dataset/problem.h"
#include "engine/project/database.h"

namespace headroom {

/// A folder with a store of classes, images and labels. The images stay where the user keeps
/// them. Each thread that needs a project opens its own.
class Project {
public:
    /// Also if only the automatic copies of its store are left.
    static bool existsAt(const Path& folder);
    static Project open(const Path& folder);
    static Project openOrCreate(const Path& folder);
    static Path storeIn(const Path& folder) { return folder / "project.sqlite"; }

    /// Calls `backUpLabels`.
    ~Project();

    const Path& folder() const { return m_folder; }
    /// Random, and shared with its backups alone.
    std::string id();
    Dataset dataset();
    std::vector<ObjectClass> classes();
    PixelMapping mapping();
    bool lacksFingerprints();
    std::vector<Problem> importProblems();

    /// Given the merge, it gives the problems to store with it.
    using ProblemsOf = std::function<std::vector<Problem>(const Merge&)>;

    /// Stores all that `mergeInto` makes of `incoming`, or nothing.
    Merge add(Dataset incoming, MergeOptions options = {}, const ProblemsOf& problemsOf = {},
              const Monitor& monitor = {});

    /// The same for a project that need not exist, and that does not afterwards if this is
    /// cancelled.
    static Merge addTo(const Path& folder, Dataset incoming, MergeOptions options,
                       const ProblemsOf& problemsOf, const Monitor& monitor);

    /// Stores all of an edit, and is on disk when it returns. False, with nothing stored, if
    /// another program has changed what the edit starts from.
    [[nodiscard]] bool apply(const Edit& edit);

    /// Makes an automatic copy of the store, if this object has changed it since its last one.
    /// Failing to is no error, since the change itself is stored.
    void backUpLabels() noexcept;
    /// Copies the store to a file of that name in the project, which it replaces.
    Path saveLabelsAs(const Path& name);
    /// A project with the same store, in another folder.
    Project copyTo(const Path& folder);

    FreeIds freeIds();
    /// Differs from the last answer if another connection has written since.
    std::int64_t foreignVersion() { return m_database.integer("PRAGMA data_version"); }

private:
    explicit Project(const Path& folder);

    Path m_folder;
    Database m_database;
    bool m_hasChanged;
};

} // namespace headroom
