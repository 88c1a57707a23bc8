#include "engine/dataset/skeleton.h"

#include <map>
#include <set>
#include <utility>

namespace headroom {
namespace {

bool isOnlyNumbered(const std::vector<std::string>& names)
{
    Skeleton numbered;
    numbered.nameUpTo(names.size());
    return names == numbered.names;
}

void addPairs(std::vector<std::pair<int, int>>& pairs, const std::vector<std::pair<int, int>>& more,
              const std::vector<int>& places)
{
    std::set<std::pair<int, int>> known(pairs.begin(), pairs.end());
    for (const auto& [first, second] : more) {
        const std::pair moved(places.at(static_cast<std::size_t>(first)),
                              places.at(static_cast<std::size_t>(second)));
        if (!known.contains({moved.second, moved.first}) && known.insert(moved).second)
            pairs.push_back(moved);
    }
}

} // namespace

void Skeleton::nameUpTo(std::size_t count)
{
    while (names.size() < count)
        names.push_back(std::to_string(names.size() + 1));
}

void Skeleton::dropUnsoundPairs()
{
    const auto isUnsound = [this](const std::pair<int, int>& pair) {
        const auto [low, high] = std::minmax(pair.first, pair.second);
        return low < 0 || low == high || std::cmp_greater_equal(high, names.size());
    };
    std::erase_if(edges, isUnsound);
    std::erase_if(mirrorPairs, isUnsound);
}

std::vector<int> Skeleton::absorb(const Skeleton& other)
{
    // Where one of the two has only numbers, the order is all that there is to go by.
    const bool takesNames = isOnlyNumbered(names) && names.size() <= other.names.size();
    const bool goesByOrder = takesNames || isOnlyNumbered(other.names);
    if (takesNames)
        names = other.names;
    if (goesByOrder)
        nameUpTo(other.names.size());

    std::multimap<std::string, int> vacant;
    for (int place = 0; const std::string& name : names)
        vacant.emplace(name, place++);
    std::vector<int> places;
    for (const std::string& name : other.names) {
        const auto found = vacant.lower_bound(name);
        if (goesByOrder) {
            places.push_back(static_cast<int>(places.size()));
        } else if (found != vacant.end() && found->first == name) {
            places.push_back(vacant.extract(found).mapped());
        } else {
            places.push_back(static_cast<int>(names.size()));
            names.push_back(name);
            hasNoMirrorPairs = false;
        }
    }
    addPairs(edges, other.edges, places);
    addPairs(mirrorPairs, other.mirrorPairs, places);
    return places;
}

KeypointChannels KeypointChannels::of(const std::vector<Skeleton>& skeletons)
{
    KeypointChannels channels;
    std::map<std::string, int> known;
    for (const Skeleton& skeleton : skeletons) {
        std::vector<int>& own = channels.byClass.emplace_back();
        std::set<std::string> taken;
        for (std::string name : skeleton.names) {
            while (!taken.insert(name).second)
                name += '\'';
            const auto [channel, isNew] = known.emplace(name, static_cast<int>(known.size()));
            if (isNew)
                channels.names.push_back(name);
            own.push_back(channel->second);
        }
    }
    return channels;
}

std::vector<std::pair<Point, Point>> bonesOf(const Shape& shape,
                                             const std::vector<std::pair<int, int>>& edges)
{
    const auto at = [&points = shape.keypoints()](int index) {
        return index < std::ssize(points) ? points[static_cast<std::size_t>(index)] : Keypoint();
    };
    std::vector<std::pair<Point, Point>> bones;
    for (const auto& [from, to] : edges) {
        if (at(from).visibility > 0 && at(to).visibility > 0)
            bones.emplace_back(at(from).position, at(to).position);
    }
    return bones;
}

Shape withKeypointsAt(const Shape& shape, const std::vector<int>& places)
{
    if (shape.keypoints().empty() || places.empty())
        return shape;
    ShapeParts parts{shape.mask(), {}, shape.rotated()};
    parts.keypoints.resize(static_cast<std::size_t>(std::ranges::max(places)) + 1);
    for (std::size_t index = 0; const Keypoint& keypoint : shape.keypoints()) {
        if (index < places.size())
            parts.keypoints[static_cast<std::size_t>(places[index++])] = keypoint;
        else
            parts.keypoints.push_back(keypoint);
    }
    return {shape.box, std::move(parts)};
}

} // namespace headroom
