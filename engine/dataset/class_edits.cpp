#include "engine/dataset/class_edits.h"

#include "engine/core/error.h"
#include "engine/dataset/mirror_pairs.h"
#include "engine/text/text.h"

#include <set>
#include <utility>

namespace headroom {
namespace {

std::string freeName(const Dataset& dataset, ClassId id, std::string_view typed)
{
    std::string name = tidied(typed);
    if (name.empty())
        throw badInput("a class needs a name");
    if (dataset.classNamed(name).value_or(id) != id)
        throw badInput(std::format("there is a class named '{}' already", name), {},
                       "choose another name, or merge the two");
    return name;
}

Edit replacing(const ObjectClass& before, const ObjectClass& after)
{
    return before == after ? Edit() : Edit{{{before, after}}};
}

/// `treat` is given an image's annotations, and then its suggestions.
Edit removing(const Dataset& dataset, ClassId id, const auto& treat)
{
    Edit edit{{{dataset.classWithId(id), std::nullopt}}};
    for (const Image& image : dataset.images) {
        if (std::ranges::count(image.annotations, id, &Annotation::classId) +
                std::ranges::count(image.suggestions, id, &Suggestion::classId) ==
            0)
            continue;
        Image after = image;
        treat(after.annotations);
        treat(after.suggestions);
        // All that is left of its label map is ignored, which an empty image's pixels are not.
        after.labelled = after.labelled && !(image.hasLabelMap() && after.annotations.empty());
        edit.change(image, std::move(after));
    }
    return edit;
}

} // namespace

Edit addClass(const Dataset& dataset, ClassId id, std::string_view name)
{
    return {{{std::nullopt, ObjectClass{id, freeName(dataset, id, name)}}}};
}

Edit renameClass(const Dataset& dataset, ClassId id, std::string_view name)
{
    const ObjectClass& before = dataset.classWithId(id);
    ObjectClass after = before;
    after.name = freeName(dataset, id, name);
    return replacing(before, after);
}

Edit recolourClass(const Dataset& dataset, ClassId id, std::uint32_t colour)
{
    const ObjectClass& before = dataset.classWithId(id);
    ObjectClass after = before;
    after.colour = colour;
    return replacing(before, after);
}

Edit setMirrorPairs(const Dataset& dataset, ClassId id, std::string_view pairs)
{
    const ObjectClass& before = dataset.classWithId(id);
    ObjectClass after = before;
    after.skeleton = withMirrorPairs(before.skeleton, pairs);
    return replacing(before, after);
}

Edit setSkeleton(const Dataset& dataset, ClassId id, Skeleton skeleton,
                 const std::vector<int>& formerPlaces)
{
    for (std::set<std::string> taken; std::string& name : skeleton.names) {
        name = tidied(name);
        if (name.empty() || !taken.insert(name).second)
            throw badInput("each keypoint needs a name of its own");
    }
    skeleton.dropUnsoundPairs();
    const ObjectClass& before = dataset.classWithId(id);
    ObjectClass after = before;
    after.skeleton = std::move(skeleton);
    Edit edit = replacing(before, after);

    const auto rearrange = [&](auto& object) {
        if (object.classId != id || object.shape.keypoints().empty())
            return;
        ShapeParts parts = object.shape.parts();
        const std::vector<Keypoint> old = std::exchange(parts.keypoints, {});
        for (const int place : formerPlaces)
            parts.keypoints.push_back(place >= 0 && place < std::ssize(old)
                                          ? old[static_cast<std::size_t>(place)]
                                          : Keypoint());
        object.shape = {object.shape.box, std::move(parts)};
    };
    for (const Image& image : dataset.images) {
        Image changed = image;
        std::ranges::for_each(changed.annotations, rearrange);
        std::ranges::for_each(changed.suggestions, rearrange);
        edit.change(image, std::move(changed));
    }
    return edit;
}

Edit mergeClasses(const Dataset& dataset, ClassId from, ClassId into)
{
    if (dataset.classWithId(into).id == from)
        throw badInput("a class cannot be merged into itself");
    ObjectClass grown = dataset.classWithId(into);
    const std::vector<int> places = grown.skeleton.absorb(dataset.classWithId(from).skeleton);
    Edit edit = removing(dataset, from, [&](auto& objects) {
        for (auto& object : objects) {
            if (object.classId == from) {
                object.classId = into;
                object.shape = withKeypointsAt(object.shape, places);
            }
        }
    });
    grown.absorbed.push_back(from);
    std::ranges::copy(dataset.classWithId(from).absorbed, std::back_inserter(grown.absorbed));
    edit.classes.push_back({dataset.classWithId(into), grown});
    return edit;
}

Edit deleteClass(const Dataset& dataset, ClassId id)
{
    return removing(dataset, id, [id](auto& boxes) {
        std::erase_if(boxes, [id](const auto& box) { return box.classId == id; });
    });
}

} // namespace headroom
