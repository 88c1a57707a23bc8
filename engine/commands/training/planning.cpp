#include "engine/commands/training/planning.h"

#include "engine/catalogue/model_description.h"
#include "engine/commands/machine/devices.h"
#include "engine/commands/runs/weights.h"
#include "engine/commands/training/first_look.h"
#include "engine/commands/training/profiles.h"
#include "engine/options/option.h"
#include "engine/planning/model_choice.h"
#include "engine/planning/object_sizes.h"
#include "engine/project/project.h"
#include "engine/tasks/task.h"

#include <format>
#include <mutex>

namespace headroom {
namespace {

/// An assessment asks for the same few profiles many times over.
ProfileSource profilesFor(const Dataset& dataset, const Monitor& monitor)
{
    auto known = std::make_shared<
        std::map<std::tuple<std::string, int, std::string, std::optional<Precision>>, Profile>>();
    return [known, &dataset, &monitor](Settings settings) {
        settings.fineLevel = wantsFineLevel(dataset, settings) ? "on" : "off";
        const std::tuple key(settings.model, settings.effectiveFreeze(), settings.fineLevel,
                             settings.precision);
        if (!known->contains(key))
            known->emplace(key, profileFor(settings, dataset.skeletons(), monitor));
        return known->at(key);
    };
}

FitAssessment assessPresent(const Dataset& dataset, const Settings& settings,
                            const ProfileSource& profileOf, Bytes held)
{
    const Profile profile = profileOf(settings);
    const Memory free = availableMemoryFor(profile);
    return assessInBestMode(
        dataset, settings,
        {free.device + held, free.host + (profile.onCard && held > 0 ? profile.program : held)},
        profileOf);
}

FitAssessment assessAbsent(const Dataset& dataset, const Settings& settings,
                           const ProfileSource& onCpu, Bytes card)
{
    FitAssessment assessment =
        assess(dataset, settings, {card, availableMemoryFor(onCpu(settings)).host},
               [&onCpu](const Settings& other) { return estimatedForCard(onCpu(other)); });
    assessment.message =
        std::format("An estimate for a GPU with {} free, in fp32, from measurements on the CPU. {}",
                    formatBytes(card), assessment.message);
    return assessment;
}

/// For settings that name their model.
using Assessor = std::function<FitAssessment(const Settings&)>;

ModelChoice choiceFor(const Dataset& dataset, const Settings& settings, const Assessor& assessOne,
                      const Monitor& monitor)
{
    if (const std::optional<Path> weights = givenWeights(settings);
        weights && isCheckpoint(SafetensorsReader(*weights))) {
        const std::string model = ModelDescription::of(SafetensorsReader(*weights)).name;
        return {model,
                std::format("The model is {}, like that of the run which this one starts from.",
                            model)};
    }
    PredictionResources resources{.memory = settings.memory};
    if (settings.device)
        resources.device = devicesFor(settings.device, cardsFor(settings.device)).front();
    const auto fits = [&](const CatalogueEntry& model) {
        try {
            return assessOne(withOverrides(settings, {{"model", model.name}})).fits;
        } catch (const Error& error) {
            if (error.kind() == Error::Kind::Cancelled || &model == &catalogue().front())
                throw;
            monitor.notice(std::format("{} was passed over: {}", model.name, error.what()));
            return false;
        }
    };
    // Two choices at once would each find the other's memory taken, and spoil its timings.
    static std::timed_mutex choosing;
    const std::unique_lock turn = monitor.awaitTurn(choosing, "Choosing a model");
    return chooseModel(
        dataset, settings,
        {fits, [&](const CatalogueEntry& model) { return tryToGetWeights(model, monitor); },
         [&](const CatalogueEntry& model) {
             return lookAtData(model, dataset, settings.size, resources, monitor);
         }});
}

/// Assesses the model that the settings name, or the one that `auto` comes to.
FitAssessment assessChosen(const Dataset& dataset, const Settings& settings,
                           const Assessor& assessOne, const Monitor& monitor)
{
    if (settings.model != "auto")
        return assessOne(settings);
    const ModelChoice choice = choiceFor(dataset, settings, assessOne, monitor);
    FitAssessment assessment = assessOne(withOverrides(settings, {{"model", choice.model}}));
    assessment.modelReason = choice.reason;
    return assessment;
}

} // namespace

FitAssessment planRun(const Path& project, Settings settings, std::optional<Bytes> forCard,
                      const Monitor& monitor)
{
    const Dataset dataset = Project::open(project).dataset();
    requireLabels(dataset, settings, project);
    if (forCard)
        settings = withOverrides(settings, {{"device", "cpu"}, {"precision", "auto"}});

    const ProfileSource profileOf = profilesFor(dataset, monitor);
    const auto assessOne = [&](const Settings& chosen) {
        return forCard ? assessAbsent(dataset, chosen, profileOf, *forCard)
                       : assessPresent(dataset, chosen, profileOf, 0);
    };
    FitAssessment assessment = assessChosen(dataset, settings, assessOne, monitor);
    settings = assessment.settled(settings);
    for (const Settings& alternative : alternativesTo(settings, assessment.profile.config))
        profileOf(alternative);
    return assessment;
}

FitAssessment assessJob(const Dataset& dataset, const Settings& settings, const Monitor& monitor,
                        Bytes held)
{
    const ProfileSource profileOf = profilesFor(dataset, monitor);
    return assessChosen(
        dataset, settings,
        [&](const Settings& chosen) { return assessPresent(dataset, chosen, profileOf, held); },
        monitor);
}

void requireFit(const FitAssessment& assessment)
{
    if (!assessment.fits)
        throw Error(Error::Kind::OutOfMemory, assessment.explanation());
}

void requireLabels(const Dataset& dataset, const Settings& settings, const Path& project)
{
    if (!dataset.hasObjects(Split::Train) && dataset.hasObjects(Split::Val))
        throw badInput(
            "all the labelled objects are in the val split, so there are none to learn from",
            project, "split the images into train and val (headroom resplit)");
    if (!dataset.hasObjects(Split::Train))
        throw badInput("the train split has no boxes to learn from", project,
                       "label some images, or import labels");
    if (const Task& task = Task::of(settings.effectiveTask()); !task.isAllowedBy(dataset))
        throw badInput(
            std::format("the train split has no {} to learn from", task.labelNoun()), project,
            std::format("import labels that have them, or choose another task, such as {} (--task)",
                        nameOf(richestTaskOf(dataset))));
}

} // namespace headroom
