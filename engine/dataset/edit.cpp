#include "engine/dataset/edit.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

namespace headroom {
namespace {

template <typename Item>
Item changed(const Change<Item>& change, const Item& /*item*/)
{
    return *change.after;
}

Image changed(const ImageChange& change, Image image)
{
    return change.appliedTo(std::move(image));
}

template <typename Item>
void applyAll(const auto& changes, std::vector<Item>& items)
{
    std::unordered_set<std::int64_t> removed;
    std::vector<Item> added;
    for (const auto& change : changes) {
        if (!change.after) {
            removed.insert(change.id());
        } else if (!change.before) {
            added.push_back(changed(change, Item()));
        } else {
            Item& item = *std::ranges::lower_bound(items, change.id(), {}, &Item::id);
            item = changed(change, std::move(item));
        }
    }
    if (!removed.empty())
        std::erase_if(items, [&](const Item& item) { return removed.contains(item.id); });
    if (!added.empty()) {
        std::ranges::sort(added, {}, &Item::id);
        const auto middle = items.insert(items.end(), std::move_iterator(added.begin()),
                                         std::move_iterator(added.end()));
        std::ranges::inplace_merge(items, middle, {}, &Item::id);
    }
}

} // namespace

ImageChange ImageChange::between(std::optional<Image> before, std::optional<Image> after)
{
    std::vector<Annotation> old =
        before ? std::exchange(before->annotations, {}) : std::vector<Annotation>();
    std::vector<Annotation> now =
        after ? std::exchange(after->annotations, {}) : std::vector<Annotation>();
    numberObjects(now, old.empty() ? 0 : old.back().id);
    std::map<ObjectId, Change<Annotation>> byId;
    for (Annotation& object : old)
        byId[object.id].before.emplace(std::move(object));
    for (Annotation& object : now)
        byId[object.id].after.emplace(std::move(object));

    ImageChange change{std::move(before), std::move(after)};
    for (auto& [id, object] : byId) {
        if (object.before == object.after)
            ++change.untouchedObjects;
        else
            change.objects.push_back(std::move(object));
    }
    return change;
}

bool ImageChange::startsFrom(const Image* image) const
{
    if (!image || !before)
        return !image && !before;
    std::size_t expected = untouchedObjects;
    for (const Change<Annotation>& object : objects) {
        const Annotation* held = image->findObject(object.id());
        if (held ? object.before != *held : object.before.has_value())
            return false;
        expected += held ? 1 : 0;
    }
    // The count keeps an image from being removed or called empty along with an object unknown
    // here.
    Image rest = *image;
    return std::exchange(rest.annotations, {}).size() == expected && rest == *before;
}

Image ImageChange::appliedTo(Image image) const
{
    Image result = *after;
    result.annotations = std::move(image.annotations);
    applyAll(objects, result.annotations);
    return result;
}

void ImageChange::append(const ImageChange& next)
{
    after = next.after;
    for (const Change<Annotation>& object : next.objects) {
        const auto known = std::ranges::find(objects, object.id(), &Change<Annotation>::id);
        if (known == objects.end()) {
            untouchedObjects -= object.before ? 1 : 0;
            objects.push_back(object);
        } else if (known->before || object.after) {
            known->after = object.after;
        } else {
            objects.erase(known);
        }
    }
}

bool Edit::addsOrRemovesImages() const
{
    return std::ranges::any_of(images,
                               [](const ImageChange& one) { return !one.before || !one.after; });
}

Edit Edit::inverse() const
{
    Edit result = *this;
    result.mapping.before.swap(result.mapping.after);
    for (auto& [before, after] : result.classes)
        before.swap(after);
    for (ImageChange& image : result.images) {
        image.before.swap(image.after);
        for (auto& [before, after] : image.objects)
            before.swap(after);
    }
    return result;
}

void Edit::change(const Image& before, Image after)
{
    if (before != after)
        images.push_back(ImageChange::between(before, std::move(after)));
}

void apply(const Edit& edit, Dataset& dataset)
{
    applyAll(edit.classes, dataset.classes);
    applyAll(edit.images, dataset.images);
    if (edit.changesMapping())
        dataset.mapping = *edit.mapping.after;
}

} // namespace headroom
