#pragma once

#include "engine/dataset/dataset.h"

namespace headroom {

/// With no `before` it adds the item, and with no `after` it removes it.
template <typename Item>
struct Change {
    std::optional<Item> before;
    std::optional<Item> after;

    auto id() const { return after ? after->id : before->id; }
};

/// One reversible change to a dataset: one step of undo, and one transaction of the store.
struct Edit {
    std::vector<Change<ObjectClass>> classes;
    std::vector<Change<Image>> images;
    Change<Levels> levels;

    bool changesLevels() const { return levels.before != levels.after; }
    bool empty() const { return classes.empty() && images.empty() && !changesLevels(); }
    bool addsOrRemovesImages() const;
    Edit inverse() const;
    /// Does nothing if the two are equal.
    void change(const Image& before, Image after);
};

/// `dataset` must be in the state that the edit starts from. Classes and images stay sorted by id.
void apply(const Edit& edit, Dataset& dataset);

} // namespace headroom
