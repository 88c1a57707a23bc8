#include "engine/dataset/splits.h"

#include "engine/core/random.h"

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

std::vector<Group> groupsOf(const std::vector<Image*>& images, const Likenesses& likenesses)
{
    std::vector<Group> groups;
    std::map<std::size_t, std::size_t> places;
    for (Image* image : images) {
        std::size_t place = groups.size();
        if (const auto like = likenesses.find(image->file); like != likenesses.end())
            place = places.emplace(like->second, place).first->second;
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
    Stratifier(const std::vector<Image*>& images, const Likenesses& likenesses, int seed)
        : m_groups(groupsOf(images, likenesses)), m_wanted(shareOf(images.size()))
    {
        for (const std::size_t index : Random{seed}.permutation(m_groups.size())) {
            m_shuffled.push_back(&m_groups[index]);
            for (const auto& [id, count] : m_groups[index].classes) {
                m_classes[id].groups.push_back(&m_groups[index]);
                m_classes[id].images += count;
            }
        }
    }

    ValCut cut()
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
                        moveIfRoom(*group);
                }
            }
        }
        for (const Group* group : m_shuffled)
            moveIfRoom(*group);
        return 2 * m_moved < m_wanted ? cutAnyhow() : ValCut{m_moved};
    }

private:
    struct Tally {
        std::vector<const Group*> groups;
        std::size_t images = 0;
        std::size_t inVal = 0;
    };

    void moveIfRoom(const Group& group)
    {
        const auto isLastOfClass = [this](const auto& shown) {
            return m_classes[shown.first].inVal + shown.second == m_classes[shown.first].images;
        };
        if (group.isInVal() || m_moved + group.images.size() > m_wanted ||
            std::ranges::any_of(group.classes, isLastOfClass))
            return;
        for (Image* image : group.images)
            image->split = Split::Val;
        for (const auto& [id, count] : group.classes)
            m_classes[id].inVal += count;
        m_moved += group.images.size();
    }

    /// Takes the ends of the largest groups, which for a video are its last frames.
    ValCut cutAnyhow()
    {
        std::ranges::stable_sort(m_shuffled, std::greater(),
                                 [](const Group* group) { return group->images.size(); });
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
    std::size_t m_wanted;
    std::size_t m_moved = 0;
};

} // namespace

SplitChooser::SplitChooser(const Dataset& dataset)
    : m_train(dataset.labelledImages(Split::Train).size()),
      m_val(dataset.labelledImages(Split::Val).size())
{
}

Split SplitChooser::next()
{
    const bool valIsShort =
        static_cast<double>(m_val) + 0.5 <= valShare * static_cast<double>(m_train + m_val + 1);
    ++(valIsShort ? m_val : m_train);
    return valIsShort ? Split::Val : Split::Train;
}

ValCut cutValSplit(const std::vector<Image*>& images, const Likenesses& likenesses, int seed)
{
    return Stratifier(images, likenesses, seed).cut();
}

ValCut completeSplits(std::span<Image> added, const Dataset& existing, const Likenesses& likenesses)
{
    const auto isVal = [](const Image& image) {
        return image.labelled && image.split == Split::Val;
    };
    const bool hasVal =
        std::ranges::any_of(existing.images, isVal) || std::ranges::any_of(added, isVal);
    const auto isOpen = [hasVal](const Image& image) {
        return image.split == Split::None || (!hasVal && image.split == Split::Train);
    };

    std::map<std::size_t, Split> settled;
    const auto settle = [&](const Image& image) {
        if (const auto like = likenesses.find(image.file);
            like != likenesses.end() && image.labelled && !isOpen(image))
            settled.emplace(like->second, image.split);
    };
    std::ranges::for_each(existing.images, settle);
    std::ranges::for_each(added, settle);

    std::vector<Image*> open;
    for (Image& image : added) {
        if (!image.labelled || !isOpen(image))
            continue;
        const auto like = likenesses.find(image.file);
        if (image.split == Split::None && like != likenesses.end() &&
            settled.contains(like->second))
            image.split = settled[like->second];
        else
            open.push_back(&image);
    }
    return cutValSplit(open, likenesses, 0);
}

} // namespace headroom
