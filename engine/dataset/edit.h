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

/// A change to one image. It holds only the objects that it touches, so moving one box in a crowded
/// image costs one object in the undo stack and one row in the store.
struct ImageChange {
    /// Without their annotations. With no `before` it adds the image, and with no `after` it
    /// removes it.
    std::optional<Image> before;
    std::optional<Image> after;
    std::vector<Change<Annotation>> objects;
    std::size_t untouchedObjects = 0;

    /// From whole images. The new objects of `after` are given ids.
    static ImageChange between(std::optional<Image> before, std::optional<Image> after);

    ImageId id() const { return after ? after->id : before->id; }
    /// Whether `image` is in the state that it starts from. Null stands for no image.
    bool startsFrom(const Image* image) const;
    /// What it makes of `image`. It must have an `after`.
    Image appliedTo(Image image) const;
    /// Takes in the change that follows it.
    void append(const ImageChange& next);
};

/// One reversible change to a dataset: one step of undo, and one transaction of the store.
struct Edit {
    std::vector<Change<ObjectClass>> classes;
    std::vector<ImageChange> images;
    Change<PixelMapping> mapping; ///< It has both sides, or neither.

    bool changesMapping() const { return mapping.before != mapping.after; }
    bool empty() const { return classes.empty() && images.empty() && !changesMapping(); }
    bool addsOrRemovesImages() const;
    Edit inverse() const;
    /// Does nothing if the two are equal.
    void change(const Image& before, Image after);
};

/// `dataset` must be in the state that the edit starts from. Classes and images stay sorted by id.
void apply(const Edit& edit, Dataset& dataset);

} // namespace headroom
