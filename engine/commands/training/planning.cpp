#include "engine/commands/training/planning.h"

#include "engine/commands/training/profiles.h"
#include "engine/options/option.h"
#include "engine/project/project.h"

#include <format>

namespace headroom {
namespace {

/// An assessment asks for the same few profiles many times over.
ProfileSource profilesFor(const Dataset& dataset, const Monitor& monitor)
{
    auto known = std::make_shared<
        std::map<std::tuple<std::string, int, std::optional<Precision>>, Profile>>();
    return [known, &monitor,
            classes = static_cast<int>(dataset.classes.size())](const Settings& settings) {
        const std::tuple key(settings.model, settings.freeze, settings.precision);
        if (!known->contains(key))
            known->emplace(key, profileFor(settings, classes, monitor));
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

} // namespace

FitAssessment planRun(const Path& project, Settings settings, std::optional<Bytes> forCard,
                      const Monitor& monitor)
{
    const Dataset dataset = Project::open(project).dataset();
    requireBoxes(dataset, project);
    if (forCard)
        settings = withOverrides(settings, {{"device", "cpu"}, {"precision", "auto"}});

    const ProfileSource profileOf = profilesFor(dataset, monitor);
    for (const Settings& alternative : alternativesTo(settings, profileOf(settings).config))
        profileOf(alternative);
    return forCard ? assessAbsent(dataset, settings, profileOf, *forCard)
                   : assessPresent(dataset, settings, profileOf, 0);
}

FitAssessment assessJob(const Dataset& dataset, const Settings& settings, const Monitor& monitor,
                        Bytes held)
{
    return assessPresent(dataset, settings, profilesFor(dataset, monitor), held);
}

void requireFit(const FitAssessment& assessment)
{
    if (!assessment.fits)
        throw Error(Error::Kind::OutOfMemory, assessment.explanation());
}

void requireBoxes(const Dataset& dataset, const Path& project)
{
    if (!dataset.hasObjects(Split::Train))
        throw badInput("the train split has no boxes to learn from", project,
                       "label some images, or import labels");
}

} // namespace headroom
