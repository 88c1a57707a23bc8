#include "engine/dataset/mirror_pairs.h"

#include "engine/core/error.h"
#include "engine/text/text.h"

#include <regex>
#include <set>

namespace headroom {
namespace {

/// What a name would be on the right, for each way in which it might say "left".
std::vector<std::string> rightHandNames(const std::string& name)
{
    const auto isLetter = [&name](std::size_t at) {
        return at < name.size() && name[at] >= 'a' && name[at] <= 'z';
    };
    std::vector<std::string> names;
    for (std::size_t at = 0; (at = name.find('l', at)) != std::string::npos; ++at) {
        if (name.compare(at, 4, "left") == 0)
            names.push_back(std::string(name).replace(at, 4, "right"));
        else if (at == 0 || !isLetter(at - 1) || !isLetter(at + 1))
            names.push_back(std::string(name).replace(at, 1, "r"));
    }
    return names;
}

bool namesASide(const std::string& name)
{
    static const std::regex side("left|right|(^|[^a-z])[lr]($|[^a-z])");
    return std::regex_search(name, side);
}

bool liesOnTheMidline(const std::string& name)
{
    static const std::regex midline(
        "((head|tail|nose|snout|beak|mouth|chin|neck|thorax|abdomen|body|spine|"
        "tip|base|top|bottom|front|back|rear|start|end|cent(re|er)|middle|cap|stem)[ _-]?)+");
    return std::regex_match(name, midline);
}

std::optional<KeypointPairs> withPairsFromNames(KeypointPairs pairs, std::vector<std::string> names)
{
    std::ranges::transform(names, names.begin(), caseFolded);
    const bool areStated = !pairs.empty();
    for (const auto& [one, other] : pairs) {
        names.at(static_cast<std::size_t>(one)).clear();
        names.at(static_cast<std::size_t>(other)).clear();
    }
    for (auto left = names.begin(); left != names.end(); ++left) {
        const std::vector<std::string> partners = rightHandNames(*left);
        if (const auto right = std::ranges::find_first_of(names, partners); right != names.end()) {
            pairs.emplace_back(left - names.begin(), right - names.begin());
            left->clear();
            right->clear();
        }
    }
    const bool areKnown = pairs.empty()
                              ? names.size() < 2 || std::ranges::all_of(names, liesOnTheMidline)
                              : std::ranges::none_of(names, namesASide);
    return areStated || areKnown ? std::optional(pairs) : std::nullopt;
}

} // namespace

std::optional<KeypointPairs> mirrorPairsOf(const Skeleton& skeleton)
{
    if (skeleton.hasNoMirrorPairs && skeleton.mirrorPairs.empty())
        return KeypointPairs();
    return withPairsFromNames(skeleton.mirrorPairs, skeleton.names);
}

std::string spellMirrorPairs(const Skeleton& skeleton)
{
    const std::optional<KeypointPairs> pairs = mirrorPairsOf(skeleton);
    if (!pairs)
        return "auto";
    std::vector<std::string> items;
    for (const auto& [one, other] : *pairs)
        items.push_back(skeleton.names.at(static_cast<std::size_t>(one)) + '=' +
                        skeleton.names.at(static_cast<std::size_t>(other)));
    return items.empty() ? "none" : join(items, ", ");
}

Skeleton withMirrorPairs(Skeleton skeleton, std::string_view text)
{
    if (skeleton.names.empty())
        throw badInput("this class has no keypoints");
    const std::string word = caseFolded(trimmed(text));
    skeleton.mirrorPairs.clear();
    skeleton.hasNoMirrorPairs = word == "none";
    if (word == "none" || word == "auto")
        return skeleton;

    std::set<int> paired;
    const auto indexOf = [&](const std::string& name) {
        const auto found = std::ranges::find(skeleton.names, caseFolded(tidied(name)), caseFolded);
        if (found == skeleton.names.end())
            throw badInput(std::format("this class has no keypoint named '{}'", name), {},
                           "its keypoints are " + join(skeleton.names, ", "));
        const auto index = static_cast<int>(found - skeleton.names.begin());
        if (!paired.insert(index).second)
            throw badInput(std::format("the keypoint '{}' is named twice", name));
        return index;
    };
    for (const std::string& item : split(text, ",;\n")) {
        const std::vector<std::string> names = split(item, "=");
        if (names.size() != 2)
            throw badInput(std::format("'{}' is not a pair of keypoints", item), {},
                           "write pairs such as left_ear=right_ear with commas between them, or "
                           "none, or auto");
        const int first = indexOf(names[0]);
        skeleton.mirrorPairs.emplace_back(first, indexOf(names[1]));
    }
    return skeleton;
}

Shape withPairsSwapped(const Shape& shape, const KeypointPairs& pairs)
{
    if (shape.keypoints().empty() || pairs.empty())
        return shape;
    ShapeParts parts = shape.parts();
    for (const auto& [one, other] : pairs) {
        parts.keypoints.resize(
            std::max(parts.keypoints.size(), static_cast<std::size_t>(std::max(one, other)) + 1));
        std::iter_swap(parts.keypoints.begin() + one, parts.keypoints.begin() + other);
    }
    return {shape.box, std::move(parts)};
}

} // namespace headroom
