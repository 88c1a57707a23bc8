#pragma once

#include "engine/core/error.h"
#include "engine/dataset/dataset.h"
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

private:
    explicit Project(const Path& folder);

    Dataset readDataset();
    void adoptClasses(Dataset& incoming, const Dataset& existing);
    void store(const std::vector<Image>& images);

    Path m_folder;
    Database m_database;
};

} // namespace headroom
