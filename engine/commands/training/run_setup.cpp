#include "engine/commands/training/run_setup.h"

#include "engine/catalogue/model_description.h"
#include "engine/commands/runs/lineage.h"
#include "engine/dataset/near_duplicates.h"
#include "engine/loader/mirror_classes.h"
#include "engine/loader/sampler.h"
#include "engine/tasks/task.h"
#include "engine/text/phrases.h"

namespace headroom {
namespace {

/// A sentence, or nothing.
std::string reasonNotToFlip(const Dataset& dataset, const Settings& settings,
                            const Monitor& monitor)
{
    for (const ObjectClass& objectClass : dataset.classes) {
        if (settings.effectiveTask() == TaskKind::Keypoints && !mirrorPairsOf(objectClass.skeleton))
            return std::format(
                "Images are not flipped, since the names of the keypoints of '{}' do not show "
                "which "
                "of them change places. To allow flips, set that class's mirror pairs.",
                objectClass.name);
    }
    if (const auto mirrors = findMirrorClasses(dataset, monitor))
        return std::format(
            "Images are not flipped, since the classes '{}' and '{}' mirror each other.",
            dataset.classWithId(mirrors->first).name, dataset.classWithId(mirrors->second).name);
    return {};
}

} // namespace

Overrides resolveSettings(const Dataset& dataset, const Settings& settings, Remarks& remarks,
                          const Monitor& monitor)
{
    const Schedule schedule = Sampler(dataset, settings).schedule();
    const int epochs = settings.effectiveEpochs(schedule.epochSamples());
    if (!settings.epochs && !settings.steps && epochs > Settings::usualEpochs)
        remarks.push_back(
            std::format("The dataset is small, so the run trains for {} epochs to reach {} steps.",
                        epochs, schedule.totalSteps()));

    const std::string againstFlips =
        settings.flip ? "" : reasonNotToFlip(dataset, settings, monitor);
    if (!againstFlips.empty())
        remarks.push_back(againstFlips);
    return {{"epochs", std::to_string(epochs)},
            {"validate-every",
             std::to_string(settings.effectiveValidateEvery(schedule.epochSamples()))},
            {"flip", std::format("{}", againstFlips.empty() ? settings.augmentation().flip : 0)}};
}

void inheritFromWeights(RunOrigin& origin, Dataset& dataset)
{
    if (!origin.initialWeights || !isCheckpoint(SafetensorsReader(*origin.initialWeights)))
        return;
    origin.initialClasses = currentClassNames(*origin.initialWeights);
    markLearnt(dataset, *origin.initialWeights);
}

void keepLeaksOutOfScores(Dataset& dataset, Remarks& remarks)
{
    const std::unordered_set<ImageId> copies = copiesOfTrain(dataset);
    for (const Split split : {Split::Val, Split::Test}) {
        std::vector<Image*> leaks;
        for (Image& image : dataset.images) {
            if (image.split == split && copies.contains(image.id))
                leaks.push_back(&image);
        }
        // Under a fixed camera nearly all images are twins, though their objects differ.
        if (2 * leaks.size() > dataset.labelledImages(split).size()) {
            remarks.push_back(
                std::format("Most {} images look like train images, so their scores hold only for "
                            "new images that resemble the train images just as closely.",
                            nameOf(split)));
        } else {
            for (Image* image : leaks)
                image->learnt = true;
        }
        if (const std::size_t leftOut = learntImages(dataset, split).size(); leftOut > 0)
            remarks.push_back(describeLearnt(leftOut, split));
    }
}

void remarkOnValSplit(const Dataset& dataset, const Settings& settings, Remarks& remarks)
{
    const Task& task = Task::of(settings.task);
    const Scores scores = task.scoresOfNothing(dataset.labelledImages(Split::Val), dataset);
    const std::string metric = scores.metrics.front().title();
    if (scores.images == 0)
        remarks.push_back(
            std::format("There are no val images, so {} is measured on the training images, "
                        "which overstates the model's accuracy.",
                        metric));
    else if (scores.objects() == 0)
        remarks.push_back(std::format("The val images have no {}, so {} cannot be measured.",
                                      task.labelNoun(), metric));
    else if (scores.areRough() && settings.patience.value_or(0) == 0)
        remarks.push_back(
            std::format("With {} and {} in val, the scores are rough estimates. The run therefore "
                        "does not stop early, and keeps its latest weights as the best checkpoint.",
                        counted(scores.images, "image"), scores.describeObjects()));
}

} // namespace headroom
