#include "engine/dataset/dataset.h"

#include "engine/core/error.h"
#include "engine/geometry/shape_overlap.h"
#include "engine/text/text.h"

#include <algorithm>
#include <format>

namespace headroom {

std::string nameOf(Split split)
{
    constexpr std::array names{"none", "train", "val", "test"};
    return names.at(static_cast<std::size_t>(split));
}

Split splitNamed(std::string_view name)
{
    // A year may follow, as in COCO's names. "test1" is more likely somebody's first try.
    const std::size_t letters = name.find_last_not_of("0123456789_-") + 1;
    const bool hasYear = name.size() >= letters + 4;
    const std::string word = caseFolded(hasYear ? name.substr(0, letters) : name);
    if (word == "train" || word == "training" || word == "trainval")
        return Split::Train;
    if (word == "val" || word == "valid" || word == "validation")
        return Split::Val;
    if (word == "test" || word == "testing")
        return Split::Test;
    return Split::None;
}

void numberObjects(std::vector<Annotation>& objects, ObjectId highestUsed)
{
    for (const Annotation& object : objects)
        highestUsed = std::max(highestUsed, object.id);
    for (Annotation& object : objects)
        object.id = object.id == 0 ? ++highestUsed : object.id;
    if (!std::ranges::is_sorted(objects, {}, &Annotation::id))
        std::ranges::sort(objects, {}, &Annotation::id);
}

const Annotation* Image::findObject(ObjectId object) const
{
    const auto found = std::ranges::lower_bound(annotations, object, {}, &Annotation::id);
    return found != annotations.end() && found->id == object ? &*found : nullptr;
}

bool sameObjects(const std::vector<Annotation>& a, const std::vector<Annotation>& b,
                 double tolerance)
{
    const auto same = [tolerance](const Annotation& one, const Annotation& other) {
        return one.classId == other.classId && areWithin(one.shape.box, other.shape.box, tolerance);
    };
    return std::ranges::is_permutation(a, b, same);
}

std::vector<Box> Image::undecidedRegions() const
{
    std::vector<Box> regions;
    for (const Suggestion& suggestion : suggestions) {
        const auto covers = [&suggestion](const Annotation& label) {
            return overlapOf(label.shape, suggestion.shape) > 0.5;
        };
        if (!reviewed && suggestion.completes == 0 && suggestion.score >= doubtfulScore &&
            std::ranges::none_of(annotations, covers))
            regions.push_back(suggestion.shape.box);
    }
    return regions;
}

bool Image::hasLabelMap() const
{
    return std::ranges::any_of(annotations, &Shape::isStuff, &Annotation::shape);
}

std::vector<Box> Image::ignoredRegions() const
{
    std::vector<Box> regions = undecidedRegions();
    regions.insert(regions.end(), ignored.begin(), ignored.end());
    return regions;
}

std::vector<const Image*> pointersTo(const std::vector<Image>& images)
{
    std::vector<const Image*> pointers(images.size());
    std::ranges::transform(images, pointers.begin(), [](const Image& image) { return &image; });
    return pointers;
}

std::vector<Path> filesOf(const std::vector<Image>& images)
{
    std::vector<Path> files;
    files.reserve(images.size());
    std::ranges::transform(images, std::back_inserter(files), &Image::file);
    return files;
}

bool Dataset::hasClass(ClassId id) const
{
    return std::ranges::find(classes, id, &ObjectClass::id) != classes.end();
}

int Dataset::labelOf(ClassId id) const
{
    const auto found = std::ranges::find(classes, id, &ObjectClass::id);
    if (found == classes.end())
        throw failure(std::format("a box refers to class {}, which does not exist", id));
    return static_cast<int>(found - classes.begin());
}

std::optional<ClassId> Dataset::classNamed(std::string_view name) const
{
    auto found = std::ranges::find(classes, name, &ObjectClass::name);
    if (found == classes.end())
        found = std::ranges::find(classes, tidied(name),
                                  [](const ObjectClass& one) { return tidied(one.name); });
    return found == classes.end() ? std::nullopt : std::optional(found->id);
}

std::vector<int> Dataset::classIndices() const
{
    std::vector<int> indices;
    indices.reserve(classes.size());
    for (const ObjectClass& objectClass : classes)
        indices.push_back((indices.empty() ? 0 : indices.back() + 1) + objectClass.gapBefore);
    return indices;
}

const ObjectClass& Dataset::classWithId(ClassId id) const
{
    return classes[static_cast<std::size_t>(labelOf(id))];
}

const Image* Dataset::findImage(ImageId id) const
{
    const auto found = std::ranges::lower_bound(images, id, {}, &Image::id);
    return found != images.end() && found->id == id ? &*found : nullptr;
}

const Image& Dataset::imageWithId(ImageId id) const
{
    if (const Image* image = findImage(id))
        return *image;
    throw failure(std::format("image {} does not exist", id));
}

std::vector<ImageId> Dataset::unlabelledIds() const
{
    std::vector<ImageId> ids;
    for (const Image& image : images) {
        if (!image.labelled)
            ids.push_back(image.id);
    }
    return ids;
}

std::vector<Skeleton> Dataset::skeletons() const
{
    std::vector<Skeleton> all(classes.size());
    std::ranges::transform(classes, all.begin(), &ObjectClass::skeleton);
    return all;
}

std::vector<std::string> Dataset::classNames() const
{
    std::vector<std::string> names;
    names.reserve(classes.size());
    for (const ObjectClass& objectClass : classes)
        names.push_back(objectClass.name);
    return names;
}

std::vector<const Image*> Dataset::labelledImages(Split split) const
{
    std::vector<const Image*> found;
    for (const Image& image : images) {
        if (image.labelled && image.split == split && !image.learnt)
            found.push_back(&image);
    }
    return found;
}

std::vector<const Image*> Dataset::validationImages() const
{
    const std::vector<const Image*> val = labelledImages(Split::Val);
    return val.empty() ? labelledImages(Split::Train) : val;
}

bool Dataset::hasObjects(Split split) const
{
    return std::ranges::any_of(labelledImages(split), [](const Image* image) {
        return !std::ranges::all_of(image->annotations, &Annotation::crowd);
    });
}

std::size_t Dataset::boxCount() const
{
    std::size_t count = 0;
    for (const Image& image : images)
        count += image.annotations.size();
    return count;
}

} // namespace headroom
