#include "engine/dataset/edit.h"

#include <algorithm>
#include <unordered_set>

namespace headroom {
namespace {

template <typename Item>
void applyAll(const std::vector<Change<Item>>& changes, std::vector<Item>& items)
{
    std::unordered_set<std::int64_t> removed;
    std::vector<Item> added;
    for (const Change<Item>& change : changes) {
        if (!change.after)
            removed.insert(change.id());
        else if (!change.before)
            added.push_back(*change.after);
        else
            *std::ranges::lower_bound(items, change.id(), {}, &Item::id) = *change.after;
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

bool Edit::addsOrRemovesImages() const
{
    return std::ranges::any_of(images,
                               [](const Change<Image>& one) { return !one.before || !one.after; });
}

Edit Edit::inverse() const
{
    Edit result = *this;
    result.levels.before.swap(result.levels.after);
    for (auto& [before, after] : result.classes)
        before.swap(after);
    for (auto& [before, after] : result.images)
        before.swap(after);
    return result;
}

void Edit::change(const Image& before, Image after)
{
    if (before != after)
        images.push_back({before, std::move(after)});
}

void apply(const Edit& edit, Dataset& dataset)
{
    applyAll(edit.classes, dataset.classes);
    applyAll(edit.images, dataset.images);
    if (edit.changesLevels())
        dataset.levels = edit.levels.after;
}

} // namespace headroom
