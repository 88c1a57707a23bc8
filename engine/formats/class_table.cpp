#include "engine/formats/class_table.h"

#include "engine/text/text.h"

namespace headroom {

ClassId ClassTable::idOf(const std::string& statedName)
{
    const auto [spelling, isNewSpelling] = m_bySpelling.try_emplace(statedName, 0);
    const std::string name = isNewSpelling ? tidied(statedName) : "";
    if (name.empty())
        return spelling->second;
    const auto [entry, isNew] = m_byName.try_emplace(name, std::ssize(m_names) + 1);
    if (isNew) {
        m_names.push_back(name);
        m_spellings.emplace_back();
    }
    m_spellings[static_cast<std::size_t>(entry->second - 1)].emplace(trimmed(statedName));
    spelling->second = entry->second;
    return entry->second;
}

bool ClassTable::knows(const std::string& statedName) const
{
    return m_byName.contains(tidied(statedName));
}

std::size_t ClassTable::spellingsOf(ClassId id) const
{
    return m_spellings.at(static_cast<std::size_t>(id - 1)).size();
}

void ClassAssembler::report(const Path& file, std::string message)
{
    m_problems.push_back({Problem::Kind::Classes, file, std::move(message)});
}

ObjectClass& ClassAssembler::classFor(ClassId tableId)
{
    const auto [place, isNew] = m_places.try_emplace(tableId, m_classes.size());
    if (!isNew)
        return m_classes[place->second];
    const std::string& name = m_table.nameOf(tableId);
    if (const auto [twin, isFirst] = m_byFoldedName.emplace(caseFolded(name), name); !isFirst)
        report(m_source,
               std::format("the classes '{}' and '{}' differ only in case; if they are the "
                           "same class, merge them on the Dataset page (headroom class)",
                           twin->second, name));
    if (const std::size_t spellings = m_table.spellingsOf(tableId); spellings > 1)
        report(m_source, std::format("the class '{}' is spelled in {} ways that look the same, and "
                                     "these twins were merged",
                                     name, spellings));
    return m_classes.emplace_back(std::ssize(m_classes) + 1, name);
}

void ClassAssembler::declare(const ClassList& list)
{
    std::unordered_map<ClassId, std::size_t> seen;
    std::vector<std::string> moved;
    for (std::size_t index = 0; index < list.classes.size(); ++index) {
        const ObjectClass& declared = list.classes[index];
        const ClassId id = m_table.idOf(declared.name);
        if (id == 0)
            continue;
        ObjectClass& own = classFor(id);
        own.skeleton.absorb(declared.skeleton);
        own.supercategory = own.supercategory.empty() ? declared.supercategory : own.supercategory;
        if (const auto [first, isFirst] = seen.emplace(id, index); !isFirst) {
            report(list.file,
                   std::format("the class '{}' is listed twice, and the two were merged{}",
                               own.name,
                               list.hasIndices
                                   ? std::format(": its objects are renumbered from index {} to "
                                                 "{}, and the other classes keep their indices",
                                                 index, first->second)
                                   : ""));
            continue;
        }
        const auto [known, isNew] =
            m_indices.emplace(id, list.hasIndices ? std::max(index, m_nextIndex) : m_nextIndex);
        if (isNew) {
            own.gapBefore = static_cast<int>(known->second - m_nextIndex);
            m_nextIndex = known->second + 1;
        }
        if (list.hasIndices && known->second != index)
            moved.push_back(std::format("'{}' from {} to {}", own.name, index, known->second));
    }
    if (!moved.empty())
        report(list.file, "this list has another order than an earlier one, so its classes were "
                          "matched by name and renumbered: " +
                              listed(moved));
}

void ClassAssembler::adopt(Annotation& object, const Skeleton* skeleton)
{
    ObjectClass& own = classFor(object.classId);
    object.classId = own.id;
    if (object.shape.keypoints().empty())
        return;
    if (skeleton && *skeleton != own.skeleton)
        object.shape = withKeypointsAt(object.shape, own.skeleton.absorb(*skeleton));
    own.skeleton.nameUpTo(object.shape.keypoints().size());
}

} // namespace headroom
