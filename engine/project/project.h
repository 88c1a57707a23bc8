#pragma once

#include "engine/core/error.h"
#include "engine/dataset/edit.h"
#include "engine/project/database.h"

namespace headroom {

/// A folder with a store of classes, images and labels. The images stay where the user keeps
/// them. Each thread that needs a project opens its own.
class Project {
public:
    static bool existsAt(const Path& folder);
    static Project open(const Path& folder);
    static Project openOrCreate(const Path& folder);

    const Path& folder() const { return m_folder; }
    Dataset dataset();
    std::vector<Problem> importProblems();

    struct Addition {
        std::size_t images = 0;
        std::size_t boxes = 0;
        std::size_t movedToVal = 0;
        bool hasTrainImages = false; ///< The project as a whole, afterwards.
        /// The project has other labels for these, and keeps its own.
        std::vector<Path> conflicts;
    };

    /// Adds all of `incoming` or nothing. Classes merge by name and images by path; an image that
    /// is labelled already stays as it is. New labelled images are given a split.
    Addition add(Dataset incoming, const std::vector<Problem>& problems);

    /// Stores all of an edit, and is on disk when it returns. False, with nothing stored, if
    /// another program has changed what the edit starts from.
    [[nodiscard]] bool apply(const Edit& edit);

    /// The highest that any class has had.
    ClassId lastClassId();
    /// Differs from the last answer if another connection has written since.
    std::int64_t foreignVersion() { return m_database.integer("PRAGMA data_version"); }

private:
    explicit Project(const Path& folder);

    Path m_folder;
    Database m_database;
};

} // namespace headroom
