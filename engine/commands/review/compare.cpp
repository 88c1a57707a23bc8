#include "engine/commands/review/compare.h"

#include "engine/options/option.h"
#include "engine/tasks/task.h"
#include "engine/text/phrases.h"

namespace headroom {
namespace {

std::vector<RunDifference> differencesInData(const Dataset& first, const Dataset& second)
{
    std::vector<RunDifference> differences;
    const auto note = [&differences](std::string subject, std::size_t one, std::size_t other,
                                     bool always = false) {
        if (one != other || always)
            differences.push_back(
                {std::move(subject), {std::to_string(one), std::to_string(other)}});
    };
    const auto objectsOf = [](const Dataset& dataset) {
        std::size_t count = 0;
        for (const Image* image : dataset.labelledImages(Split::Train))
            count += image->annotations.size();
        return count;
    };
    note("Classes", first.classes.size(), second.classes.size());
    note("Train objects", objectsOf(first), objectsOf(second));
    for (const auto& [split, title] :
         {std::pair(Split::Train, "Train"), std::pair(Split::Val, "Val")}) {
        const auto [added, removed, relabelled] = labelChangesBetween(first, second, split);
        note(std::format("{} images", title), first.labelledImages(split).size(),
             second.labelledImages(split).size());
        note(std::format("{} images that the other lacks", title), removed, added,
             removed + added > 0);
        note(std::format("{} images that were relabelled", title), relabelled, relabelled,
             relabelled > 0);
    }
    return differences;
}

std::vector<Mistake> mistakesNotAmong(const Review& own, const Review& other)
{
    std::multimap<std::size_t, const Mistake*> byImage;
    for (const Mistake& mistake : other.mistakes)
        byImage.emplace(mistake.image, &mistake);
    std::vector<Mistake> mistakes = own.mistakes;
    std::erase_if(mistakes, [&](const Mistake& mistake) {
        const auto [first, end] = byImage.equal_range(mistake.image);
        return std::any_of(first, end, [&](const auto& entry) {
            return own.scores.areOfPixels
                       ? entry.second->score + 0.02 > mistake.score
                       : intersectionOverUnion(entry.second->shape.box, mistake.shape.box) > 0.5;
        });
    });
    return mistakes;
}

TaskKind sharedTaskOf(const RunExaminer& first, const RunExaminer& second)
{
    const std::array tasks{first.model().task, second.model().task};
    if (tasks[0] == tasks[1])
        return tasks[0];
    if (std::ranges::count(tasks, TaskKind::Semantic) > 0)
        throw badInput(
            "a run that predicts label maps cannot be compared with one that finds objects");
    return TaskKind::Boxes;
}

} // namespace

std::vector<std::pair<std::string, std::vector<std::string>>>
differingSettings(const std::vector<Settings>& all)
{
    std::vector<std::pair<std::string, std::vector<std::string>>> differences;
    for (const Option& option : optionTable()) {
        std::vector<std::string> values(all.size());
        std::ranges::transform(all, values.begin(), std::bind_front(&Option::get, &option));
        if (std::ranges::adjacent_find(values, std::not_equal_to()) != values.end())
            differences.emplace_back(option.label, std::move(values));
    }
    return differences;
}

RunComparison compareRuns(RunExaminer& first, RunExaminer& second, const Dataset& current,
                          Split split, const Monitor& monitor)
{
    const TaskKind task = sharedTaskOf(first, second);
    Dataset labels = first.withLearntMarked(current);
    const Dataset others = second.withLearntMarked(current);
    for (auto other = others.images.begin(); Image& image : labels.images)
        image.learnt = (other++)->learnt || image.learnt;

    RunComparison comparison{.inData =
                                 differencesInData(first.frozenLabels(), second.frozenLabels())};
    std::vector<std::unique_ptr<Evaluator>> evaluators;
    for (RunExaminer* run : {&first, &second}) {
        RunComparison::Side& side = comparison.sides.at(evaluators.size());
        side.name = toUtf8(run->folder().path().filename());
        side.predictions =
            run->predictOn(labels, split,
                           evaluators.empty() ? monitor
                                              : Monitor{.progress = monitor.progress,
                                                        .stopRequested = monitor.stopRequested},
                           task);
        side.review = side.predictions.review();
        Evaluator& evaluator = *evaluators.emplace_back(
            Task::of(task).evaluatorFor(labels.labelledImages(split), labels));
        for (const auto& [truths, detections] : side.predictions.images)
            evaluator.process(truths, detections);
    }
    auto& [one, other] = comparison.sides;
    if (one.predictions.files != other.predictions.files)
        throw failure("some images went missing while the runs were compared", {}, "try again");
    monitor.advance({"Resampling the images"});
    comparison.gap = gapBetween(*evaluators[0], *evaluators[1]);
    one.ownMistakes = mistakesNotAmong(one.review, other.review);
    other.ownMistakes = mistakesNotAmong(other.review, one.review);
    for (const auto& [label, values] :
         differingSettings({first.folder().adjustedSettings(), second.folder().adjustedSettings()}))
        comparison.inSettings.push_back({label, {values[0], values[1]}});
    return comparison;
}

std::string RunComparison::verdict() const
{
    const Scores& scores = sides[0].review.scores;
    const std::string figures = std::format(
        "On the same {}, {} has {} {:.3f} and {} has {:.3f}.", counted(scores.images, "image"),
        sides[0].name, scores.metrics.front().title(), std::max(scores.primary(), 0.0),
        sides[1].name, std::max(sides[1].review.scores.primary(), 0.0));
    if (gap.high - gap.low >= 2)
        return figures + " That is too few images to tell a better run from a luckier one.";
    if (!gap.isMoreThanNoise())
        return figures + std::format(" The gap is within the noise: on other such images, {} could "
                                     "be {:.3f} behind or {:.3f} ahead.",
                                     sides[1].name, std::abs(gap.low), gap.high);
    const auto [least, most] = std::minmax({std::abs(gap.low), std::abs(gap.high)});
    return figures + std::format(" {} is better by more than the noise: on other such images, it "
                                 "would probably lead by {:.3f} to {:.3f}.",
                                 sides.at(gap.low > 0 ? 1 : 0).name, least, most);
}

} // namespace headroom
