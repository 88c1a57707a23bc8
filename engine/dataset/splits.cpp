#include "engine/dataset/splits.h"

#include "engine/core/random.h"
#include "engine/dataset/near_duplicates.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

namespace headroom {

namespace {

constexpr double valShare = 0.15;

/// At least one, if that leaves one.
std::size_t shareOf(std::size_t count)
{
    return std::max<std::size_t>(
        static_cast<std::size_t>(std::llround(valShare * static_cast<double>(count))),
        count > 1 ? 1 : 0);
}

/// Images that stay together.
struct Group {
    std::vector<Image*> images;
    std::map<ClassId, std::size_t> classes; ///< The images that show each.

    bool isInVal() const { return images.front()->split == Split::Val; }
};

std::vector<Group> inGroups(const std::vector<Image*>& images)
{
    std::vector<Group> groups;
    std::map<ImageId, std::size_t> places;
    for (Image* image : images) {
        std::size_t place = groups.size();
        if (image->group != 0)
            place = places.emplace(image->group, place).first->second;
        Group& group = place == groups.size() ? groups.emplace_back() : groups[place];
        group.images.push_back(image);
        std::set<ClassId> shown;
        for (const Annotation& annotation : image->annotations)
            group.classes[annotation.classId] += shown.insert(annotation.classId).second ? 1 : 0;
        image->split = Split::Train;
    }
    return groups;
}

class Stratifier {
public:
    Stratifier(const std::vector<Image*>& images, int seed)
        : m_groups(inGroups(images)), m_count(images.size()), m_wanted(shareOf(m_count))
    {
        for (const std::size_t index : Random{seed}.permutation(m_groups.size())) {
            m_shuffled.push_back(&m_groups[index]);
            for (const auto& [id, count] : m_groups[index].classes) {
                m_classes[id].groups.push_back(&m_groups[index]);
                m_classes[id].images += count;
            }
        }
    }

    /// Unless val `mayStayEmpty`, it parts a group if there is no other way.
    ValSplitResult cut(bool mayStayEmpty)
    {
        std::vector<Tally*> rarestFirst;
        rarestFirst.reserve(m_classes.size());
        for (auto& [id, tally] : m_classes)
            rarestFirst.push_back(&tally);
        std::ranges::stable_sort(rarestFirst, {}, &Tally::images);
        // One of each comes first, lest the rare classes use up the room.
        for (const bool oneWillDo : {true, false}) {
            for (const Tally* tally : rarestFirst) {
                for (const Group* group : tally->groups) {
                    if (tally->inVal < (oneWillDo ? 1 : shareOf(tally->images)))
                        moveIfRoom(*group, m_wanted);
                }
            }
        }
        for (const Group* group : m_shuffled)
            moveIfRoom(*group, m_wanted);

        // A val split that is too large does less harm than one that leaks.
        std::ranges::stable_sort(m_shuffled, {}, sizeOf);
        for (const Group* group : m_shuffled) {
            if (isShort())
                moveIfRoom(*group, m_count / 2);
        }
        return m_moved == 0 && m_wanted > 0 && !mayStayEmpty ? cutAnyhow()
                                                             : ValSplitResult{m_moved};
    }

private:
    struct Tally {
        std::vector<const Group*> groups;
        std::size_t images = 0;
        std::size_t inVal = 0;
    };

    static std::size_t sizeOf(const Group* group) { return group->images.size(); }
    bool isShort() const { return 2 * m_moved < m_wanted; }

    void moveIfRoom(const Group& group, std::size_t room)
    {
        const auto isLastOfClass = [this](const auto& shown) {
            return m_classes[shown.first].inVal + shown.second == m_classes[shown.first].images;
        };
        if (group.isInVal() || m_moved + group.images.size() > room ||
            std::ranges::any_of(group.classes, isLastOfClass))
            return;
        for (Image* image : group.images)
            image->split = Split::Val;
        for (const auto& [id, count] : group.classes)
            m_classes[id].inVal += count;
        m_moved += group.images.size();
    }

    /// Takes the ends of the largest groups, which for a video are its last frames.
    ValSplitResult cutAnyhow()
    {
        std::ranges::stable_sort(m_shuffled, std::greater(), sizeOf);
        for (const Group* group : m_shuffled) {
            for (auto image = group->images.rbegin();
                 image != group->images.rend() && m_moved < m_wanted; ++image)
                m_moved += std::exchange((*image)->split, Split::Val) == Split::Val ? 0 : 1;
        }
        return {m_moved, m_shuffled.front()->images.size() > 1};
    }

    std::vector<Group> m_groups;
    std::vector<const Group*> m_shuffled;
    std::map<ClassId, Tally> m_classes;
    std::size_t m_count;
    std::size_t m_wanted;
    std::size_t m_moved = 0;
};

} // namespace

SplitChooser::SplitChooser(const Dataset& dataset, Val val)
    : m_valGrows(val == Val::Grows),
      m_train(dataset.labelledImages(Split::Train).size()),
      m_val(dataset.labelledImages(Split::Val).size()),
      m_roomInVal(largestValGroup * static_cast<double>(dataset.images.size()))
{
    for (const Image& image : dataset.images) {
        if (image.group == 0)
            continue;
        Group& group = m_groups[image.group];
        ++group.size;
        if (image.split != Split::None)
            group.placed.emplace_back(image.id, image.split);
    }
    for (const auto& [id, group] : m_groups) {
        if (!group.placed.empty() && group.placed.front().second == Split::Val)
            m_roomInVal -= static_cast<double>(group.size);
    }
}

Split SplitChooser::splitFor(const Image& image)
{
    Group alone{1};
    Group& group = image.group == 0 ? alone : m_groups.at(image.group);
    if (group.placed.empty())
        group.placed.emplace_back(image.id, splitForNewGroup(group.size));
    // Of a sequence that the user has parted, the nearest frame decides.
    const Split split = std::ranges::min(group.placed, {}, [&image](const auto& other) {
                            return std::abs(other.first - image.id);
                        }).second;
    m_train += split == Split::Train ? 1 : 0;
    m_val += split == Split::Val ? 1 : 0;
    return split;
}

Split SplitChooser::splitForNewGroup(std::size_t size)
{
    const bool valIsShort =
        static_cast<double>(m_val) + 0.5 <= valShare * static_cast<double>(m_train + m_val + 1);
    if (!m_valGrows || !valIsShort || (size > 1 && static_cast<double>(size) > m_roomInVal))
        return Split::Train;
    m_roomInVal -= size > 1 ? static_cast<double>(size) : 0;
    return Split::Val;
}

ValSplitResult cutValSplit(const std::vector<Image*>& images, int seed)
{
    return Stratifier(images, seed).cut(/*mayStayEmpty=*/false);
}

ValSplitResult completeSplits(std::span<Image> added, const Dataset& existing)
{
    const auto isVal = [](const Image& image) {
        return image.labelled && image.split == Split::Val;
    };
    const bool hasVal =
        std::ranges::any_of(existing.images, isVal) || std::ranges::any_of(added, isVal);
    const auto isOpen = [hasVal](const Image& image) {
        return image.split == Split::None || (!hasVal && image.split == Split::Train);
    };

    std::map<ImageId, Split> settled;
    for (const Image& image : existing.images) {
        if (image.labelled && image.split != Split::None)
            settled.emplace(image.group, image.split);
    }
    for (const Image& image : added) {
        if (image.labelled && !isOpen(image))
            settled.emplace(image.group, image.split);
    }
    settled.erase(0);

    std::vector<Image*> open;
    for (Image& image : added) {
        if (!image.labelled || !isOpen(image))
            continue;
        if (!settled.contains(image.group))
            open.push_back(&image);
        else if (image.split == Split::None)
            image.split = settled[image.group];
    }
    return Stratifier(open, 0).cut(/*mayStayEmpty=*/hasVal);
}

} // namespace headroom
