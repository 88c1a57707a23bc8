#pragma once

#include "engine/core/monitor.h"
#include "engine/dataset/edit.h"
#include "engine/dataset/splits.h"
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
    bool lacksFingerprints();
    std::vector<Problem> importProblems();

    struct Addition {
        std::vector<Path> images; ///< New, or with new labels.
        std::size_t boxes = 0;
        ValSplitResult valCut;
        bool hasTrainImages = false; ///< The project as a whole, afterwards.
        /// The project has other labels for these, and keeps its own.
        std::vector<Path> conflicts;
    };

    struct AddOptions {
        /// Labels, in the incoming classes, that an earlier import may have given an image by
        /// mistake. If the image has exactly these, they are replaced.
        std::unordered_map<Path, std::vector<Annotation>> misreadings;
        Monitor monitor;
    };

    /// Adds all of `incoming` or nothing. Classes merge by name and images by path; an image that
    /// is labelled already stays as it is. New labelled images are given a split. `problems`
    /// replace those that earlier imports had with the same files.
    Addition add(Dataset incoming, const std::vector<Problem>& problems, AddOptions options);
    Addition add(Dataset incoming, const std::vector<Problem>& problems)
    {
        return add(std::move(incoming), problems, {});
    }

    /// The same for a project that need not exist, and that does not afterwards if this is
    /// cancelled.
    static Addition addTo(const Path& folder, Dataset incoming,
                          const std::vector<Problem>& problems, AddOptions options);

    /// Stores all of an edit, and is on disk when it returns. False, with nothing stored, if
    /// another program has changed what the edit starts from.
    [[nodiscard]] bool apply(const Edit& edit);

    /// Makes an automatic copy of the store, if this object has changed it since its last one.
    /// Failing to is no error, since the change itself is stored.
    void backUpLabels() noexcept;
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
