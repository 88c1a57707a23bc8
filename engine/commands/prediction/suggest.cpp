#include "engine/commands/prediction/suggest.h"

#include "engine/catalogue/coco_classes.h"
#include "engine/dataset/class_edits.h"
#include "engine/dataset/image_edits.h"
#include "engine/text/phrases.h"

#include <format>
#include <set>

namespace headroom {
namespace {

constexpr double sureScore = 0.7;
/// Below this a heat map has no peak, as for a keypoint that the model never saw labelled.
constexpr double leastKeypointScore = 0.15;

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
    if (!unknown.empty())
        monitor.notice(std::format("{} has no class named '{}', so no such objects are suggested.",
                                   readyMade ? toUtf8(request.run) : "The project",
                                   join(unknown, "' or '")));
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
    for (Keypoint& keypoint : parts.keypoints)
        keypoint =
            keypoint.score >= leastKeypointScore ? Keypoint{keypoint.position, 2} : Keypoint();
    return {found.box, std::move(parts)};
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
                               score});
            }
        }
    }
    return setSuggestions(dataset, offered);
}

} // namespace

SuggestionRequest suggestionRequest(const Path& run, const Dataset& dataset,
                                    const std::vector<ImageId>& ids)
{
    SuggestionRequest request{run, dataset.classes, dataset.mapping};
    for (const ImageId id : ids)
        request.images.emplace_back(id, dataset.imageWithId(id).file);
    return request;
}

SuggestionResults suggestObjects(PredictionSession& session, const SuggestionRequest& request,
                                 const Monitor& monitor)
{
    PredictJob job{
        session.findModel(request.run, monitor, request.mapping, MergedClassNaming::TakesTheOthers),
        {},
        ScoreCutoff::at(weakestSuggestion),
        request.resources};
    for (const auto& [id, file] : request.images)
        job.images.push_back(file);
    SuggestionResults suggestions{.classes = job.model.description.classes,
                                  .asked = request.classes,
                                  .skeletons = job.model.description.skeletons};
    noteUnknownClasses(request, suggestions.classes,
                       job.model.format == ModelSource::Format::PublishedWeights, monitor);

    try {
        session.predict(job, monitor, [&](std::size_t index, const DetectionsEvent& result) {
            if (!result.problem.empty())
                monitor.notice(
                    badInput(result.problem, job.images[index], "it was skipped").what());
            suggestions.found[request.images[index].first] = result.detections;
        });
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
