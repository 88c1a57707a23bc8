#include "engine/dataset/image_edits.h"

#include "engine/dataset/near_duplicates.h"
#include "engine/dataset/splits.h"
#include "engine/geometry/shape_overlap.h"

#include <ranges>
#include <set>
#include <unordered_set>
#include <utility>

namespace headroom {
namespace {

constexpr double sameObjectIou = 0.6;

/// Whether the object in `shape` has a label, of whatever class.
bool hasLabelOn(const Image& image, const Shape& shape)
{
    return std::ranges::any_of(image.annotations, [&shape](const Annotation& label) {
        return overlapOf(label.shape, shape) > sameObjectIou;
    });
}

/// Applies `alter` to a copy of each image.
Edit altering(const Dataset& dataset, std::span<const ImageId> ids, const auto& alter,
              SplitChooser::Val val = SplitChooser::Val::Grows)
{
    Edit edit;
    std::optional<SplitChooser> chooser;
    for (const ImageId id : ids) {
        const Image& before = dataset.imageWithId(id);
        Image after = before;
        alter(after);
        after.labelled = after.labelled || !after.annotations.empty();
        if (after.labelled && after.split == Split::None)
            after.split = (chooser ? *chooser : chooser.emplace(dataset, val)).splitFor(after);
        edit.change(before, std::move(after));
    }
    return edit;
}

/// `images` are the dataset's as they are to be, in the same order, and then any new ones.
Edit regrouping(const Dataset& dataset, const std::vector<const Image*>& images)
{
    Edit edit;
    for (std::size_t index = 0; const ImageId group : groupsOf(images)) {
        const Image* before = index < dataset.images.size() ? &dataset.images[index] : nullptr;
        const Image* after = images[index++];
        if (after != before || group != after->group)
            edit.images
                .emplace_back(
                    ImageChange::between(before ? std::optional(*before) : std::nullopt, *after))
                .after->group = group;
    }
    return edit;
}

template <typename Value>
std::vector<ImageId> presentIds(const Dataset& dataset, const std::map<ImageId, Value>& byImage)
{
    std::vector<ImageId> ids;
    for (const auto& [id, value] : byImage) {
        if (dataset.findImage(id))
            ids.push_back(id);
    }
    return ids;
}

/// Whether it is a mask for a label that is gone, has moved away or has got one.
bool isOutdated(const Suggestion& suggestion, const Image& image)
{
    if (suggestion.completes == 0)
        return false;
    const auto label = std::ranges::find(image.annotations, suggestion.completes, &Annotation::id);
    return label == image.annotations.end() || !label->shape.mask().empty() ||
           label->classId != suggestion.classId ||
           intersection(label->shape.box, suggestion.shape.box).area() <
               0.8 * suggestion.shape.box.area();
}

void adopt(Image& image, const Suggestion& suggestion)
{
    if (suggestion.completes == 0) {
        image.annotations.push_back({suggestion.classId, suggestion.shape});
    } else if (!isOutdated(suggestion, image)) {
        Shape& shape =
            std::ranges::find(image.annotations, suggestion.completes, &Annotation::id)->shape;
        shape = {shape.box, {suggestion.shape.mask(), shape.keypoints(), shape.rotated()}};
    }
}

void accept(Image& image, double threshold)
{
    // A model that cannot tell an object's class proposes its box for each.
    constexpr double sameBoxIou = 0.85;
    for (const Suggestion& suggestion : std::exchange(image.suggestions, {})) {
        const auto repeats = [&suggestion](const Annotation& label) {
            return overlapOf(label.shape, suggestion.shape) >
                   (label.classId == suggestion.classId ? sameObjectIou : sameBoxIou);
        };
        if (suggestion.completes == 0 && std::ranges::any_of(image.annotations, repeats))
            continue;
        if (suggestion.score >= threshold)
            adopt(image, suggestion);
        else if (suggestion.score >= doubtfulScore)
            image.suggestions.push_back(suggestion);
    }
}

void finish(Image& image)
{
    image.labelled = true;
    image.suggestions.clear();
    image.ignored.clear();
    image.rejected.clear();
}

std::vector<ImageId> withCopies(const Dataset& dataset, std::span<const ImageId> ids)
{
    std::set<ImageId> all(ids.begin(), ids.end());
    std::set<ImageId> groups;
    for (const ImageId id : ids)
        groups.insert(dataset.imageWithId(id).group);
    std::vector<const Image*> kin = pointersTo(dataset.images);
    std::erase_if(kin, [&groups](const Image* image) {
        return image->group == 0 || !groups.contains(image->group);
    });

    std::map<std::size_t, std::vector<ImageId>> copies;
    for (std::size_t index = 0;
         const std::size_t leader : clusterDuplicates(kin, DuplicateKind::Copies))
        copies[leader].push_back(kin[index++]->id);
    const double most = std::max(largestValGroup * static_cast<double>(dataset.images.size()), 2.0);
    for (const auto& [leader, own] : copies) {
        if (static_cast<double>(own.size()) <= most &&
            std::ranges::any_of(own, [&all](ImageId id) { return all.contains(id); }))
            all.insert(own.begin(), own.end());
    }
    return {all.begin(), all.end()};
}

} // namespace

Edit addImages(const Dataset& dataset, ImageId freeId, std::vector<Image> images,
               const std::optional<Levels>& levels)
{
    std::unordered_set<Path> known;
    for (const Image& image : dataset.images)
        known.insert(image.file);
    std::vector<const Image*> all = pointersTo(dataset.images);
    for (Image& image : images) {
        if (known.insert(image.file).second) {
            image.id = freeId++;
            all.push_back(&image);
        }
    }
    Edit edit = all.size() > dataset.images.size() ? regrouping(dataset, all) : Edit();
    if (!dataset.mapping.levels)
        edit.mapping = {dataset.mapping, PixelMapping{levels, dataset.mapping.bands}};
    return edit;
}

Edit setFingerprints(const Dataset& dataset, const std::map<ImageId, Fingerprint>& fingerprints)
{
    std::map<ImageId, Image> changed;
    std::vector<const Image*> all = pointersTo(dataset.images);
    for (const Image*& image : all) {
        if (const auto found = fingerprints.find(image->id); found != fingerprints.end()) {
            Image& copy = changed[image->id] = *image;
            copy.fingerprint = found->second;
            image = &copy;
        }
    }
    return changed.empty() ? Edit() : regrouping(dataset, all);
}

Edit removeImages(const Dataset& dataset, std::span<const ImageId> ids)
{
    Edit edit;
    for (const ImageId id : ids)
        edit.images.push_back(ImageChange::between(dataset.imageWithId(id), std::nullopt));
    return edit;
}

Edit assignSplit(const Dataset& dataset, std::span<const ImageId> ids, Split split)
{
    return altering(dataset, withCopies(dataset, ids),
                    [split](Image& image) { image.split = split; });
}

Edit setObjects(const Dataset& dataset, ImageId id, std::vector<Annotation> annotations)
{
    return setObjects(dataset, {{id, std::move(annotations)}});
}

Edit setObjects(const Dataset& dataset, const std::map<ImageId, std::vector<Annotation>>& objects)
{
    const auto ids = std::views::keys(objects);
    return altering(dataset, std::vector(ids.begin(), ids.end()), [&](Image& image) {
        if (objects.at(image.id).empty() && !image.annotations.empty())
            image.labelled = image.reviewed = false;
        image.annotations = objects.at(image.id);
        std::erase_if(image.suggestions,
                      [&image](const Suggestion& one) { return isOutdated(one, image); });
        std::erase_if(image.ignored, [&image](const Box& region) {
            return region != Box::covering(image.size) && hasLabelOn(image, region);
        });
    });
}

Edit markEmpty(const Dataset& dataset, ImageId id)
{
    return altering(dataset, {&id, 1}, [](Image& image) {
        image.annotations.clear();
        finish(image);
    });
}

Edit markReviewed(const Dataset& dataset, std::span<const ImageId> ids, double threshold)
{
    return altering(dataset, ids, [threshold](Image& image) {
        accept(image, threshold);
        finish(image);
        image.reviewed = true;
    });
}

Edit markNotReviewed(const Dataset& dataset, std::span<const ImageId> ids)
{
    return altering(dataset, ids, [](Image& image) { image.reviewed = false; });
}

Edit setSuggestions(const Dataset& dataset,
                    const std::map<ImageId, std::vector<Suggestion>>& suggestions)
{
    return altering(dataset, presentIds(dataset, suggestions), [&](Image& image) {
        image.suggestions = suggestions.at(image.id);
        std::erase_if(image.suggestions, [&](const Suggestion& suggestion) {
            return !dataset.hasClass(suggestion.classId) || hasLabelOn(image, suggestion.shape);
        });
    });
}

Edit setSuggestedMasks(const Dataset& dataset,
                       const std::map<ImageId, std::vector<Suggestion>>& masks)
{
    return altering(dataset, presentIds(dataset, masks), [&](Image& image) {
        std::erase_if(image.suggestions, [](const Suggestion& one) { return one.completes != 0; });
        std::ranges::copy_if(masks.at(image.id), std::back_inserter(image.suggestions),
                             [&image](const Suggestion& one) { return !isOutdated(one, image); });
        std::ranges::stable_sort(image.suggestions, std::greater(), &Suggestion::score);
    });
}

Edit decideOn(const Dataset& dataset, const std::map<ImageId, std::set<std::size_t>>& places,
              Decision decision)
{
    return altering(dataset, presentIds(dataset, places), [&](Image& image) {
        std::size_t place = 0;
        for (const Suggestion& suggestion : std::exchange(image.suggestions, {})) {
            if (!places.at(image.id).contains(place++))
                image.suggestions.push_back(suggestion);
            else if (decision == Decision::Accept)
                adopt(image, suggestion);
            else if (suggestion.completes == 0)
                image.rejected.push_back(suggestion.shape.box);
        }
    });
}

Edit acceptSuggestions(const Dataset& dataset, std::span<const ImageId> ids, double threshold)
{
    return altering(dataset, ids, [threshold](Image& image) { accept(image, threshold); });
}

Edit acceptSuggestionsUnseen(const Dataset& dataset, std::span<const ImageId> ids, double threshold)
{
    return altering(
        dataset, ids, [threshold](Image& image) { accept(image, threshold); },
        dataset.labelledImages(Split::Val).empty() ? SplitChooser::Val::Grows
                                                   : SplitChooser::Val::Closed);
}

Edit rejectSuggestions(const Dataset& dataset, std::span<const ImageId> ids)
{
    return altering(dataset, ids, [](Image& image) { image.suggestions.clear(); });
}

double uncertaintyOf(const Image& image)
{
    double sum = 0;
    for (const Suggestion& suggestion : image.suggestions)
        sum += std::pow(1 - std::abs(2 * suggestion.score - 1), 2);
    return sum;
}

} // namespace headroom
