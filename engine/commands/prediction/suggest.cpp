#include "engine/commands/prediction/suggest.h"

#include "engine/catalogue/coco_classes.h"
#include "engine/commands/prediction/segment.h"
#include "engine/dataset/class_edits.h"
#include "engine/dataset/image_edits.h"
#include "engine/imaging/mask_shapes.h"
#include "engine/text/phrases.h"

#include <format>
#include <set>

namespace headroom {
namespace {

constexpr double sureScore = 0.7;
/// The quick model's scores are set so that a half gives the best F1.
constexpr double weakestQuickSuggestion = 0.4;

void noteUnknownClasses(const SuggestionRequest& request, const std::vector<std::string>& known,
                        bool readyMade, const Monitor& monitor)
{
    if (request.classes.empty())
        return;
    // Of COCO's 80 classes, most are expected to be of no interest.
    const std::vector<std::string> own = Dataset{request.classes}.classNames();
    const auto& [few, many] = readyMade ? std::tie(own, known) : std::tie(known, own);
    std::vector<std::string> unknown = few;
    std::erase_if(unknown, [&](const std::string& name) { return indexOfClass(many, name); });
    for (std::string& name : unknown)
        name = std::format("'{}'", name);
    if (!unknown.empty())
        monitor.notice(std::format("{} has no class for {}, so no such objects are suggested.",
                                   readyMade ? toUtf8(request.run) : "The project",
                                   listed(unknown)));
}

std::set<std::string> surelyFound(const SuggestionResults& suggestions)
{
    std::set<std::string> names;
    for (const auto& [image, detections] : suggestions.found) {
        for (const Detection& detection : detections) {
            if (detection.score >= sureScore)
                names.insert(suggestions.classes.at(static_cast<std::size_t>(detection.label)));
        }
    }
    return names;
}

/// With the keypoints that the project's class has too, in that one's order.
Shape asLabel(const Shape& found, const Skeleton& ofModel, Skeleton ofProject)
{
    if (found.keypoints().empty())
        return found;
    const std::size_t count = ofProject.names.size();
    ShapeParts parts = withKeypointsAt(found, ofProject.absorb(ofModel)).parts();
    parts.keypoints.resize(std::min(parts.keypoints.size(), count));
    return withKeypointsAsLabels({found.box, std::move(parts)});
}

/// Among labels, what stuff leaves uncovered is ignored. So where a model has found background, its
/// regions become ordinary masks.
std::vector<Detection> withBackgroundKept(std::vector<Detection> found)
{
    if (found.empty() || !found.front().shape.isStuff())
        return found;
    std::int64_t uncovered = found.front().shape.mask().bitmap()->size.pixels();
    for (const Detection& one : found)
        uncovered -= one.shape.mask().bitmap()->area();
    if (uncovered <= 0)
        return found;
    for (Detection& one : found)
        one.shape = {one.shape.box, {Mask(*one.shape.mask().bitmap())}};
    return found;
}

Edit asSuggestions(const Dataset& dataset, const SuggestionResults& suggestions)
{
    const Dataset asked{suggestions.asked.empty() ? dataset.classes : suggestions.asked};
    const std::vector<std::string> names = asked.classNames();
    std::vector<std::optional<std::size_t>> places(suggestions.classes.size());
    std::ranges::transform(suggestions.classes, places.begin(),
                           [&](const std::string& name) { return indexOfClass(names, name); });

    std::map<ImageId, std::vector<Suggestion>> offered;
    for (const auto& [image, detections] : suggestions.found) {
        std::vector<Suggestion>& own = offered[image];
        for (const auto& [shape, label, score] : withBackgroundKept(detections)) {
            const auto index = static_cast<std::size_t>(label);
            if (const auto place = places.at(index);
                place && dataset.hasClass(asked.classes[*place].id)) {
                const ObjectClass& objectClass = dataset.classWithId(asked.classes[*place].id);
                own.push_back({objectClass.id,
                               asLabel(shape, suggestions.skeletonOf(index), objectClass.skeleton),
                               score, suggestions.source});
            }
        }
        // The quick model suggests again and again, and must not bring back what was rejected.
        if (const Image* now = dataset.findImage(image);
            now && suggestions.source == quickModelName)
            std::erase_if(own, [now](const Suggestion& one) {
                return std::ranges::any_of(now->rejected, [&one](const Box& box) {
                    return intersectionOverUnion(box, one.shape.box) > 0.6;
                });
            });
    }
    return setSuggestions(dataset, offered);
}

std::optional<QuickModel> quickModelFor(PredictionSession& session,
                                        const SuggestionRequest& request, const Monitor& monitor)
{
    if (const auto* labels = std::get_if<QuickLabels>(&request.quick))
        return learnQuickModel(session, *labels, monitor);
    const auto* learnt = std::get_if<QuickModel>(&request.quick);
    return learnt ? std::optional(*learnt) : std::nullopt;
}

/// Gives the boxes of each image in `boxes` that kind of shape, and moves them to `done`.
void outline(PredictionSession& session, const SuggestionRequest& request,
             const std::map<std::size_t, DetectionsEvent>& boxes, SuggestionResults& done,
             const Monitor& monitor)
{
    const SegmentJob job = segmentJob(session, request.mapping, request.resources, monitor);
    for (const auto& [index, result] : boxes) {
        monitor.advance({"Outlining", std::ssize(done.found), std::ssize(boxes)});
        std::vector<Detection> found = result.detections;
        std::vector<Box> places(found.size());
        std::ranges::transform(found, places.begin(),
                               [](const Detection& one) { return one.shape.box; });
        const auto& [id, file] = request.images[index];
        for (auto own = found.begin(); const Detection& mask : masksInBoxes(
                                           session, job, file, result.size, places, monitor)) {
            own->shape =
                shapeFromMask(mask.shape.mask(), request.kind, result.size).value_or(own->shape);
            ++own;
        }
        done.found[id] = std::move(found);
    }
}

} // namespace

Shape withKeypointsAsLabels(const Shape& found)
{
    // Below this a heat map has no peak, as for a keypoint that the model never saw labelled.
    constexpr double leastScore = 0.15;
    ShapeParts parts = found.parts();
    for (Keypoint& keypoint : parts.keypoints)
        keypoint = keypoint.score >= leastScore ? Keypoint{keypoint.position, 2} : Keypoint();
    return {found.box, std::move(parts)};
}

ShapeKind usualKindOf(const Dataset& dataset)
{
    std::array<std::size_t, 4> counts{};
    for (const Image& image : dataset.images) {
        for (const Annotation& object : image.annotations)
            ++counts.at(static_cast<std::size_t>(object.shape.kind()));
    }
    return static_cast<ShapeKind>(std::ranges::max_element(counts) - counts.begin());
}

SuggestionRequest suggestionRequest(const Path& run, const Dataset& dataset,
                                    const std::vector<ImageId>& ids)
{
    SuggestionRequest request{run, dataset.classes, dataset.mapping};
    for (const ImageId id : ids)
        request.images.emplace_back(id, dataset.imageWithId(id).file);
    if (run == quickModelName && !RunFolder::isRun(run)) {
        request.quick = QuickLabels::of(dataset);
        request.kind = usualKindOf(dataset);
    }
    return request;
}

SuggestionResults suggestObjects(PredictionSession& session, const SuggestionRequest& request,
                                 const Monitor& monitor)
{
    const std::optional<QuickModel> quick = quickModelFor(session, request, monitor);
    if (quick && !quick->score.isUseful())
        return {.verdict = quick->describe()};
    const ModelSource model = quick ? quick->source
                                    : session.findModel(request.run, monitor, request.mapping,
                                                        MergedClassNaming::TakesTheOthers);
    PredictJob job{model,
                   {},
                   ScoreCutoff::at(quick ? weakestQuickSuggestion : weakestSuggestion),
                   request.resources};
    for (const auto& [id, file] : request.images)
        job.images.push_back(file);
    SuggestionResults suggestions{.classes = job.model.description.classes,
                                  .asked = request.classes,
                                  .skeletons = job.model.description.skeletons,
                                  .source = toUtf8(model.format == ModelSource::Format::Checkpoint
                                                       ? model.file.parent_path().filename()
                                                       : request.run),
                                  .verdict = quick ? quick->describe() : ""};
    noteUnknownClasses(request, suggestions.classes,
                       job.model.format == ModelSource::Format::PublishedWeights, monitor);

    try {
        std::map<std::size_t, DetectionsEvent> boxes;
        session.predict(job, monitor, [&](std::size_t index, const DetectionsEvent& result) {
            if (!result.problem.empty())
                monitor.notice(
                    badInput(result.problem, job.images[index], "it was skipped").what());
            if (request.kind == ShapeKind::Box)
                suggestions.found[request.images[index].first] = result.detections;
            else
                boxes[index] = result;
        });
        if (!boxes.empty())
            outline(session, request, boxes, suggestions, monitor);
    } catch (const Error& error) {
        if (error.kind() != Error::Kind::Cancelled || suggestions.found.empty())
            throw;
        monitor.notice(
            std::format("Cancelled after {} of {}. The suggestions made so far are kept.",
                        suggestions.found.size(), counted(request.images.size(), "image")));
    }
    return suggestions;
}

Edit offerSuggestions(const Dataset& dataset, ClassId freeId, const SuggestionResults& suggestions)
{
    if (!dataset.classes.empty() && suggestions.skeletons.empty())
        return asSuggestions(dataset, suggestions);
    Dataset grown = dataset;
    for (const std::string& name :
         dataset.classes.empty() ? surelyFound(suggestions) : std::set<std::string>())
        apply(addClass(grown, freeId++, name), grown);
    // A class that has no keypoints yet takes the model's.
    for (ObjectClass& objectClass : grown.classes) {
        if (const auto index = indexOfClass(suggestions.classes, objectClass.name);
            index && objectClass.skeleton.names.empty())
            objectClass.skeleton = suggestions.skeletonOf(*index);
    }
    Edit edit = asSuggestions(grown, suggestions);
    for (const ObjectClass& now : grown.classes) {
        if (!dataset.hasClass(now.id))
            edit.classes.push_back({std::nullopt, now});
        else if (const ObjectClass& before = dataset.classWithId(now.id); before != now)
            edit.classes.push_back({before, now});
    }
    return edit;
}

} // namespace headroom
