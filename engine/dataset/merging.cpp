#include "engine/dataset/merging.h"

#include "engine/dataset/near_duplicates.h"

#include <format>
#include <ranges>
#include <set>

namespace headroom {
namespace {

class Merger {
public:
    Merger(const Dataset& existing, FreeIds free, Dataset incoming, MergeOptions options)
        : m_existing(existing),
          m_free(free),
          m_incoming(std::move(incoming)),
          m_options(std::move(options)),

          m_classes(existing.classes)
    {
    }

    Merge merge() &&
    {
        adoptClasses();
        m_relabeller.emplace(m_incoming, std::set(m_declared.begin(), m_declared.end()));
        sortImages();
        dropUnwantedClasses();
        numberClasses();
        group();
        // New images follow the groups that they have just formed with old ones.
        Dataset regrouped = m_amended.empty() ? Dataset() : m_existing;
        for (Image& image : regrouped.images) {
            if (const auto found = m_amended.find(image.id); found != m_amended.end())
                image.group = found->second.group;
        }
        m_merge.valCut =
            completeSplits(m_incoming.images, m_amended.empty() ? m_existing : regrouped);
        m_merge.hasTrainImages = !m_existing.labelledImages(Split::Train).empty() ||
                                 !m_incoming.labelledImages(Split::Train).empty();
        for (Image& image : m_incoming.images) {
            m_merge.images.push_back(image.file);
            m_merge.boxes += image.annotations.size();
            if (m_existing.findImage(image.id))
                m_amended[image.id] = std::move(image);
            else
                m_merge.added.push_back(std::move(image));
        }
        for (auto& [id, image] : m_amended)
            m_merge.edit.change(m_existing.imageWithId(id), std::move(image));
        if (m_incoming.mapping.levels || m_incoming.mapping.bands)
            m_merge.edit.mapping = {m_existing.mapping, m_incoming.mapping};
        return std::move(m_merge);
    }

private:
    void adoptClasses()
    {
        std::unordered_map<ClassId, std::pair<ClassId, std::vector<int>>> adopted;
        for (const ObjectClass& stated : m_incoming.classes) {
            const std::optional<ClassId> known = m_existing.classNamed(stated.name);
            ObjectClass& own = known
                                   ? m_classes[static_cast<std::size_t>(m_existing.labelOf(*known))]
                                   : m_classes.emplace_back(
                                         ObjectClass{.id = m_free.forClass++, .name = stated.name});
            own.supercategory =
                own.supercategory.empty() ? stated.supercategory : own.supercategory;
            adopted[stated.id] = {own.id, own.skeleton.absorb(stated.skeleton)};
            m_declared.push_back(own.id);
        }
        const auto renumber = [&adopted](std::vector<Annotation>& objects) {
            for (Annotation& object : objects) {
                const auto& [id, places] = adopted[object.classId];
                object.classId = id;
                object.shape = withKeypointsAt(object.shape, places);
            }
            numberObjects(objects);
        };
        for (Image& image : m_incoming.images)
            renumber(image.annotations);
        for (auto& [file, objects] : m_options.misreadings)
            renumber(objects);
    }

    /// Leaves in `m_incoming` the images that are new, or that get their first labels.
    void sortImages()
    {
        std::unordered_map<Path, const Image*> known;
        for (const Image& image : m_existing.images)
            known.emplace(image.file, &image);
        std::vector<Image> kept;
        kept.reserve(m_incoming.images.size());
        for (Image& image : m_incoming.images) {
            const auto found = known.empty() ? known.end() : known.find(image.file);
            const Image* held = found == known.end() ? nullptr : found->second;
            if (!held) {
                image.id = m_free.forImage++;
                kept.push_back(std::move(image));
            } else if (image.labelled && !held->labelled) {
                image.id = held->id;
                image.split = image.split == Split::None ? held->split : image.split;
                kept.push_back(std::move(image));
            } else if (image.labelled && !m_options.assumedEmpty.contains(image.file)) {
                reconcile(*held, image);
            }
        }
        m_incoming.images = std::move(kept);
    }

    void reconcile(const Image& held, const Image& incoming)
    {
        const auto misreading = m_options.misreadings.find(incoming.file);
        const bool corrects = misreading != m_options.misreadings.end() &&
                              sameObjects(misreading->second, held.annotations, samePlace);
        LabelChange change{held.file};
        std::optional<Image> after = m_options.existing == ExistingLabels::Replace || corrects
                                         ? m_relabeller->replaced(held, incoming, change)
                                         : m_relabeller->complemented(held, incoming, change);
        if (after && m_options.existing == ExistingLabels::Replace && m_options.movesImages)
            after->split = incoming.split;
        if (!after) {
            m_merge.conflicts.push_back(held.file);
            for (const Annotation& object : incoming.annotations)
                m_refused.insert(object.classId);
            return;
        }
        if (change.added + change.removed + change.changed > 0) {
            m_merge.images.push_back(held.file);
            m_merge.boxes += after->annotations.size();
            m_merge.changes.push_back(change);
        }
        if (*after != held)
            m_amended[held.id] = std::move(*after);
    }

    /// A new class is not wanted if only labels that stay outside have it.
    void dropUnwantedClasses()
    {
        const auto spare = [this](const Image& image) {
            for (const Annotation& object : image.annotations)
                m_refused.erase(object.classId);
        };
        std::ranges::for_each(m_amended | std::views::values, spare);
        if (!m_refused.empty())
            std::ranges::for_each(m_incoming.images, spare);
        std::erase_if(m_classes, [this](const ObjectClass& one) {
            return m_refused.contains(one.id) && !m_existing.hasClass(one.id);
        });
    }

    /// A new class keeps its index if the project has not used that.
    void numberClasses()
    {
        const std::vector<int> wanted = m_incoming.classIndices();
        std::unordered_map<ClassId, int> wantedIndices;
        for (auto index = wanted.begin(); const ClassId id : m_declared)
            wantedIndices.emplace(id, *index++);
        for (int place = 0, next = 0; ObjectClass& own : m_classes) {
            const auto found = wantedIndices.find(own.id);
            const ObjectClass* before = place < std::ssize(m_existing.classes)
                                            ? &m_existing.classes[static_cast<std::size_t>(place)]
                                            : nullptr;
            if (!before)
                own.gapBefore = std::max(found->second - next, 0);
            next += own.gapBefore + 1;
            ++place;
            if (found != wantedIndices.end() && found->second != next - 1)
                m_merge.renumbered.push_back(
                    std::format("'{}' from {} to {}", own.name, found->second, next - 1));
            if (!before || *before != own)
                m_merge.edit.classes.push_back(
                    {before ? std::optional(*before) : std::nullopt, own});
        }
    }

    /// Gives groups to all of the project's images.
    void group()
    {
        std::map<ImageId, const Image*> byId;
        for (const Image& image : m_existing.images)
            byId.emplace_hint(byId.end(), image.id, &image);
        for (const Image& image : m_incoming.images)
            byId.insert_or_assign(byId.end(), image.id, &image);
        const auto images = byId | std::views::values;
        const std::vector<ImageId> groups =
            groupsOf(std::vector<const Image*>(images.begin(), images.end()));
        std::unordered_map<ImageId, ImageId> grouped;
        for (auto group = groups.begin(); const Image* image : images) {
            if (*group != image->group)
                grouped[image->id] = *group;
            ++group;
        }
        for (Image& image : m_incoming.images) {
            if (const auto found = grouped.extract(image.id))
                image.group = found.mapped();
        }
        for (const auto& [id, group] : grouped)
            m_amended.try_emplace(id, m_existing.imageWithId(id)).first->second.group = group;
    }

    const Dataset& m_existing;
    FreeIds m_free;
    Dataset m_incoming;
    MergeOptions m_options;
    std::optional<Relabeller> m_relabeller;
    std::vector<ObjectClass> m_classes; ///< The project's, afterwards.
    std::vector<ClassId> m_declared;    ///< What each incoming class is among those.
    std::set<ClassId> m_refused;
    std::map<ImageId, Image> m_amended;
    Merge m_merge;
};

} // namespace

Edit Merge::wholeEdit() const
{
    Edit whole = edit;
    for (const Image& image : added)
        whole.images.push_back(ImageChange::between(std::nullopt, image));
    return whole;
}

Merge mergeInto(const Dataset& existing, FreeIds free, Dataset incoming, MergeOptions options)
{
    return Merger(existing, free, std::move(incoming), std::move(options)).merge();
}

} // namespace headroom
