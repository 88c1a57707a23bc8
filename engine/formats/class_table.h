#pragma once

#include "engine/formats/parsed_labels.h"

#include <set>
#include <unordered_map>

namespace headroom {

/// Gives each class name of an import an id, from 1. Names that look the same share one.
class ClassTable {
public:
    /// 0 if there is nothing to see in the name.
    ClassId idOf(const std::string& statedName);
    const std::string& nameOf(ClassId id) const
    {
        return m_names.at(static_cast<std::size_t>(id - 1));
    }
    bool knows(const std::string& statedName) const;
    /// How many ways the files spell it, not counting spaces around it.
    std::size_t spellingsOf(ClassId id) const;

private:
    std::unordered_map<std::string, ClassId> m_bySpelling;
    std::unordered_map<std::string, ClassId> m_byName;
    std::vector<std::string> m_names;
    std::vector<std::set<std::string>> m_spellings;
};

/// Builds a dataset's classes: those that are declared, in their order and at their indices, and
/// then those that are only used. It reports each merge and each change of an index.
class ClassAssembler {
public:
    /// All must outlive it. `source` is what problems with no file of their own are filed under.
    ClassAssembler(ClassTable& table, Path source, std::vector<ObjectClass>& classes,
                   std::vector<Problem>& problems)
        : m_table(table), m_source(std::move(source)), m_classes(classes), m_problems(problems)
    {
    }

    void declare(const ClassList& list);
    /// Takes an object from the table's id to the dataset's, and its keypoints to their class's
    /// order.
    void adopt(Annotation& object, const Skeleton* skeleton);

private:
    ObjectClass& classFor(ClassId tableId);
    void report(const Path& file, std::string message);

    ClassTable& m_table;
    Path m_source;
    std::vector<ObjectClass>& m_classes;
    std::vector<Problem>& m_problems;
    std::unordered_map<ClassId, std::size_t> m_places;
    std::map<std::string, std::string> m_byFoldedName;
    std::unordered_map<ClassId, std::size_t>
        m_indices; ///< By the table's id, of those that are declared.
    std::size_t m_nextIndex = 0;
};

} // namespace headroom
