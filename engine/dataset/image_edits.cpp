#include "engine/dataset/image_edits.h"

#include "engine/dataset/splits.h"

#include <unordered_set>
#include <utility>

namespace headroom {
namespace {

constexpr double sameObjectIou = 0.6;

/// Applies `alter` to a copy of each image.
Edit altering(const Dataset& dataset, std::span<const ImageId> ids, const auto& alter)
{
    Edit edit;
    std::optional<SplitChooser> chooser;
    for (const ImageId id : ids) {
        const Image& before = dataset.imageWithId(id);
        Image after = before;
        alter(after);
        after.labelled = after.labelled || !after.annotations.empty();
        if (after.labelled && after.split == Split::None)
            after.split = (chooser ? *chooser : chooser.emplace(dataset)).next();
        edit.change(before, std::move(after));
    }
    return edit;
}

} // namespace

Edit addImages(const Dataset& dataset, std::vector<Image> images,
               const std::optional<Levels>& levels)
{
    std::unordered_set<Path> known;
    for (const Image& image : dataset.images)
        known.insert(image.file);
    Edit edit;
    if (!dataset.levels)
        edit.levels.after = levels;
    ImageId last = dataset.images.empty() ? 0 : dataset.images.back().id;
    for (Image& image : images) {
        if (known.insert(image.file).second) {
            image.id = ++last;
            edit.images.push_back({std::nullopt, std::move(image)});
        }
    }
    return edit;
}

Edit removeImages(const Dataset& dataset, std::span<const ImageId> ids)
{
    Edit edit;
    for (const ImageId id : ids)
        edit.images.push_back({dataset.imageWithId(id), std::nullopt});
    return edit;
}

Edit assignSplit(const Dataset& dataset, std::span<const ImageId> ids, Split split)
{
    return altering(dataset, ids, [split](Image& image) { image.split = split; });
}

Edit setBoxes(const Dataset& dataset, ImageId id, std::vector<Annotation> annotations)
{
    return altering(dataset, {&id, 1}, [&](Image& image) {
        if (annotations.empty() && !image.annotations.empty())
            image.labelled = image.reviewed = false;
        image.annotations = std::move(annotations);
    });
}

Edit markEmpty(const Dataset& dataset, ImageId id)
{
    return altering(dataset, {&id, 1}, [](Image& image) {
        image.labelled = true;
        image.annotations.clear();
        image.proposals.clear();
    });
}

Edit markReviewed(const Dataset& dataset, std::span<const ImageId> ids, bool reviewed)
{
    return altering(dataset, ids, [reviewed](Image& image) {
        image.reviewed = reviewed;
        image.labelled = image.labelled || reviewed;
    });
}

Edit setProposals(const Dataset& dataset, const std::map<ImageId, std::vector<Proposal>>& proposals)
{
    std::vector<ImageId> ids;
    for (const auto& [id, boxes] : proposals) {
        if (dataset.findImage(id))
            ids.push_back(id);
    }
    return altering(dataset, ids, [&](Image& image) {
        image.proposals = proposals.at(image.id);
        std::erase_if(image.proposals, [&](const Proposal& proposal) {
            return !dataset.hasClass(proposal.classId) ||
                   std::ranges::any_of(image.annotations, [&](const Annotation& label) {
                       return intersectionOverUnion(label.box, proposal.box) > sameObjectIou;
                   });
        });
    });
}

Edit decideOne(const Dataset& dataset, ImageId id, std::size_t index, Decision decision)
{
    return altering(dataset, {&id, 1}, [=](Image& image) {
        const Proposal proposal = image.proposals.at(index);
        image.proposals.erase(image.proposals.begin() + static_cast<std::ptrdiff_t>(index));
        if (decision == Decision::Accept)
            image.annotations.push_back({proposal.classId, proposal.box});
    });
}

Edit decideAll(const Dataset& dataset, std::span<const ImageId> ids, double threshold,
               Decision decision)
{
    return altering(dataset, ids, [=](Image& image) {
        for (const Proposal& proposal : std::exchange(image.proposals, {})) {
            if (decision == Decision::Accept && proposal.score >= threshold)
                image.annotations.push_back({proposal.classId, proposal.box});
        }
    });
}

Annotation fittedTo(Annotation annotation, const Box& box)
{
    const Box old = annotation.box;
    const Point scale{box.width / old.width, box.height / old.height};
    annotation.map(Transform{scale, {box.x - old.x * scale.x, box.y - old.y * scale.y}});
    annotation.box = box;
    return annotation;
}

double uncertaintyOf(const Image& image)
{
    double sum = 0;
    for (const Proposal& proposal : image.proposals)
        sum += std::pow(1 - std::abs(2 * proposal.score - 1), 2);
    return sum;
}

} // namespace headroom
