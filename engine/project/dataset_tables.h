#pragma once

#include "engine/dataset/dataset.h"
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

    std::optional<Levels> levels();
    void setLevels(const std::optional<Levels>& levels);

    FreeIds freeIds();

    /// Replaces the class with the same id. One with the id 0 gets a new one.
    ClassId put(const ObjectClass& objectClass);
    /// Adds or replaces the image and the objects that it holds. Its other objects stay.
    void put(const Image& image);
    void put(ImageId image, const Annotation& object);
    /// Lets another image take its file, until it is put again.
    void releaseFileOf(ImageId image);
    void removeObject(ImageId image, ObjectId object);
    void setGroup(ImageId image, ImageId group);
    void removeClass(ClassId id);
    void removeImage(ImageId id);

private:
    Statement& run(const char* sql, std::initializer_list<Statement::Value> values = {});

    Database& m_database;
    Path m_folder;
    std::map<const char*, Statement> m_prepared;
};

} // namespace headroom
