#include "engine/commands/prediction/suggest.h"

#include "engine/catalogue/coco_classes.h"
#include "engine/commands/prediction/prediction_session.h"
#include "engine/commands/runs/lineage.h"
#include "engine/dataset/class_edits.h"
#include "engine/dataset/image_edits.h"
#include "engine/text/phrases.h"

#include <format>
#include <set>

namespace headroom {
namespace {

constexpr double sureScore = 0.7;

void noteStrangers(const ProposalRequest& request, const std::vector<std::string>& known,
                   bool readyMade, const Monitor& monitor)
{
    if (request.classes.empty())
        return;
    // Of COCO's 80 classes, most are expected to be of no interest.
    const std::vector<std::string> own = Dataset{request.classes}.classNames();
    const auto& [few, many] = readyMade ? std::tie(own, known) : std::tie(known, own);
    std::vector<std::string> strangers = few;
    std::erase_if(strangers, [&](const std::string& name) { return indexOfClass(many, name); });
    if (!strangers.empty())
        monitor.notice(std::format("{} has no class named '{}', so none is suggested.",
                                   readyMade ? toUtf8(request.run) : "The project",
                                   join(strangers, "' or '")));
}

std::set<std::string> surelyFound(const Proposals& proposals)
{
    std::set<std::string> names;
    for (const auto& [image, detections] : proposals.found) {
        for (const Detection& detection : detections) {
            if (detection.score >= sureScore)
                names.insert(proposals.classes.at(static_cast<std::size_t>(detection.label)));
        }
    }
    return names;
}

Edit asProposals(const Dataset& dataset, const Proposals& proposals)
{
    const Dataset asked{proposals.asked.empty() ? dataset.classes : proposals.asked};
    const std::vector<std::string> names = asked.classNames();
    std::vector<std::optional<std::size_t>> places(proposals.classes.size());
    std::ranges::transform(proposals.classes, places.begin(),
                           [&](const std::string& name) { return indexOfClass(names, name); });

    std::map<ImageId, std::vector<Proposal>> offered;
    for (const auto& [image, detections] : proposals.found) {
        std::vector<Proposal>& own = offered[image];
        for (const auto& [box, label, score] : detections) {
            if (const auto place = places.at(static_cast<std::size_t>(label)))
                own.push_back({asked.classes[*place].id, box, score});
        }
    }
    return setProposals(dataset, offered);
}

} // namespace

ProposalRequest proposalRequest(const Path& run, const Dataset& dataset,
                                const std::vector<ImageId>& ids)
{
    ProposalRequest request{run, dataset.classes, dataset.levels};
    for (const ImageId id : ids)
        request.images.emplace_back(id, dataset.imageWithId(id).file);
    return request;
}

Proposals proposeBoxes(const ProposalRequest& request, const Monitor& monitor)
{
    PredictJob job =
        predictJobFor(request.run, Cutoff::at(weakestProposal), monitor, request.levels);
    job.resources = request.resources;
    if (!job.readyMade)
        job.classes = currentClassNames(job.checkpoint, Merged::TakesTheOthers);
    for (const auto& [id, file] : request.images)
        job.images.push_back(file);
    Proposals proposals{.classes = job.model().classes, .asked = request.classes};
    noteStrangers(request, proposals.classes, job.readyMade, monitor);

    try {
        detectIn(job, monitor, [&](std::size_t index, const DetectionsEvent& result) {
            if (!result.problem.empty())
                monitor.notice(
                    badInput(result.problem, job.images[index], "it was skipped").what());
            proposals.found[request.images[index].first] = result.detections;
        });
    } catch (const Error& error) {
        if (error.kind() != Error::Kind::Cancelled || proposals.found.empty())
            throw;
        monitor.notice(std::format("Cancelled after {} of {}. Those suggestions are kept.",
                                   proposals.found.size(),
                                   counted(request.images.size(), "image")));
    }
    return proposals;
}

Edit offerProposals(const Dataset& dataset, ClassId freeId, const Proposals& proposals)
{
    if (!dataset.classes.empty())
        return asProposals(dataset, proposals);

    Dataset grown = dataset;
    for (const std::string& name : surelyFound(proposals))
        apply(addClass(grown, freeId++, name), grown);
    Edit edit = asProposals(grown, proposals);
    for (const ObjectClass& added : grown.classes)
        edit.classes.push_back({std::nullopt, added});
    return edit;
}

} // namespace headroom
