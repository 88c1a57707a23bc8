#pragma once

#include "engine/dataset/dataset.h"
#include "engine/dataset/problem.h"
#include "engine/project/database.h"

#include <map>

namespace headroom {

/// A dataset's items as rows of the store. The caller holds a transaction.
class DatasetTables {
public:
    /// Images inside `folder` are stored by relative path, and move with it.
    DatasetTables(Database& database, Path folder)
        : m_database(database), m_folder(std::move(folder))
    {
    }

    std::vector<ObjectClass> classes();
    /// Those with an id in that range, in order.
    std::vector<Image> images(ImageId first, ImageId last);

    PixelMapping mapping();
    void setMapping(const PixelMapping& mapping);

    /// What imports reported, but not of images that have been removed since.
    std::vector<Problem> problems();
    /// They replace what earlier imports had to say about the same files, and about `relabelled`.
    void putProblems(const std::vector<Problem>& problems, const std::vector<Path>& relabelled);

    FreeIds freeIds();

    /// Replaces the class with the same id.
    void put(const ObjectClass& objectClass);
    /// Adds or replaces the image and the objects that it holds. Its other objects stay.
    void put(const Image& image);
    void put(ImageId image, const Annotation& object);
    /// Lets another image take its file, until it is put again.
    void releaseFileOf(ImageId image);
    void removeObject(ImageId image, ObjectId object);

    void removeClass(ClassId id);
    void removeImage(ImageId id);

private:
    Statement& run(const char* sql, std::initializer_list<Statement::Value> values = {});

    void putBoxes(std::span<const Statement::Value> values);
    std::string storedPathOf(const Path& image) const;

    Database& m_database;
    Path m_folder;
    std::map<const char*, Statement> m_prepared;
    std::map<std::size_t, Statement> m_boxInserts; ///< By their number of rows.
};

} // namespace headroom
