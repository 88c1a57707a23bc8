#include "engine/commands/review/next_steps.h"

#include "engine/text/phrases.h"

#include <ranges>

namespace headroom {
namespace {

class Adviser {
public:
    Adviser(const SplitPredictions& predictions, const Review& review,
            const TrainingEvidence& training)
        : m_predictions(predictions), m_review(review), m_training(training)
    {
    }

    std::vector<std::string> advise()
    {
        if (const std::vector<std::string>& unknown = m_predictions.unknownClasses;
            !unknown.empty())
            m_steps.emplace(
                1, std::format("Train again, since the run has never seen {}.", listed(unknown)));
        considerLength();
        considerRareClasses();
        considerConfusion();
        if (!m_review.scores.areOfPixels) {
            considerSmallObjects();
            considerLabelMistakes();
        }
        if (m_steps.empty() && m_review.scores.areRough())
            return {"Label more images. These are too few to show what holds the model back."};
        if (m_steps.empty())
            return {"No single cause stands out. More labelled images like those among the "
                    "mistakes are the surest gain."};
        const auto best = m_steps | std::views::values | std::views::take(3);
        std::vector<std::string> sentences;
        std::ranges::copy(best, std::back_inserter(sentences));
        return sentences;
    }

private:
    double shareOfObjects(std::size_t count) const
    {
        return static_cast<double>(count) /
               static_cast<double>(std::max<std::size_t>(m_review.scores.objects(), 1));
    }

    void considerLength()
    {
        const std::vector<ValidationEvent>& all = m_training.validations;
        if (all.size() < 2)
            return;
        // The best of the first two thirds, which one lucky validation at the end does not beat by
        // much.
        const auto primaryOf = [](const ValidationEvent& one) { return one.metrics.primary(); };
        const ValidationEvent& earlier =
            *std::ranges::max_element(std::span(all).first(all.size() * 2 / 3), {}, primaryOf);
        if (const double gain = primaryOf(all.back()) - primaryOf(earlier);
            all.back().best && gain >= 0.03)
            m_steps.emplace(gain,
                            std::format("Train for longer. {} was still rising at the end, from "
                                        "{:.2f} at step {} to {:.2f} at step {}.",
                                        all.back().metrics.front().title(), primaryOf(earlier),
                                        earlier.step, primaryOf(all.back()), all.back().step));
    }

    void considerRareClasses()
    {
        constexpr std::size_t plenty = 100;
        const Scores& scores = m_review.scores;
        std::multimap<double, std::string> weak;
        for (const ClassScores& one : scores.classes) {
            const auto trained = m_training.objectsByClass.find(one.name);
            if (one.objects > 0 && trained != m_training.objectsByClass.end() &&
                trained->second < plenty && one.metrics.primary() < scores.primary() - 0.1)
                weak.emplace(one.metrics.primary(),
                             std::format("{} ({:.2f}, from {})", one.name, one.metrics.primary(),
                                         counted(trained->second, "label")));
        }
        if (weak.empty())
            return;
        const auto names = weak | std::views::values;
        const double gain = (scores.primary() - weak.begin()->first) *
                            static_cast<double>(weak.size()) /
                            static_cast<double>(scores.classes.size());
        m_steps.emplace(gain, std::format("Label more of {}. The mean {} is {:.2f}.",
                                          listed({names.begin(), names.end()}),
                                          scores.metrics.front().title(), scores.primary()));
    }

    void considerConfusion()
    {
        const std::vector<ConfusedPair> pairs = m_review.confusedPairs();
        if (pairs.empty() || !pairs.front().areBothClasses() || pairs.front().count < 3 ||
            pairs.front().share < 0.15)
            return;
        const auto [labelled, predicted, count, share] = pairs.front();
        m_steps.emplace(share / static_cast<double>(m_predictions.classes.size()),
                        std::format("Check that {0} and {1} are labelled consistently, and add "
                                    "more of both. {2:.0f}% of {0} is taken for {1}.",
                                    m_predictions.classes.at(static_cast<std::size_t>(labelled)),
                                    m_predictions.classes.at(static_cast<std::size_t>(predicted)),
                                    100 * share));
    }

    void considerSmallObjects()
    {
        constexpr int smallSide = 24;
        const auto isSmall = [this](std::size_t image, const Box& box) {
            return m_training.view.scaleFor(m_predictions.sizes[image]) * std::sqrt(box.area()) <
                           smallSide
                       ? 1U
                       : 0U;
        };
        std::array<std::size_t, 2> objects{};
        std::array<std::size_t, 2> misses{};
        double shrinking = 0;
        for (std::size_t image = 0; image < m_predictions.images.size(); ++image) {
            shrinking += 1 / m_training.view.scaleFor(m_predictions.sizes[image]) /
                         static_cast<double>(m_predictions.images.size());
            for (const GroundTruth& truth : m_predictions.images[image].truths)
                objects.at(isSmall(image, truth.shape.box)) += truth.counts() ? 1 : 0;
        }
        for (const Mistake& mistake : m_review.mistakes)
            misses.at(isSmall(mistake.image, mistake.shape.box)) +=
                mistake.kind == Mistake::Kind::Miss ? 1 : 0;
        const auto missedShare = [&](std::size_t kind) {
            return static_cast<double>(misses.at(kind)) /
                   static_cast<double>(std::max<std::size_t>(objects.at(kind), 1));
        };
        if (m_training.view.isTiled() || misses[1] < 5 || missedShare(1) < missedShare(0) + 0.15)
            return;
        m_steps.emplace(
            shareOfObjects(misses[1]),
            std::format(
                "Train {}. At {} px, it misses {:.0f}% of the objects that are under {} px{}.",
                shrinking > 2.5 ? "on tiles" : "at a larger image size", m_training.view.size,
                100 * missedShare(1), smallSide,
                objects[0] > 0 ? std::format(", and {:.0f}% of the others", 100 * missedShare(0))
                               : ""));
    }

    void considerLabelMistakes()
    {
        if (const auto count = static_cast<std::size_t>(std::ranges::count(
                m_review.mistakes, Mistake::Kind::LikelyLabelMistake, &Mistake::kind));
            count >= 3)
            m_steps.emplace(shareOfObjects(count),
                            std::format("Check the {} likely label mistakes, where the model is "
                                        "sure of something that the labels do not say.",
                                        count));
    }

    const SplitPredictions& m_predictions;
    const Review& m_review;
    const TrainingEvidence& m_training;
    /// By a rough guess at how much of the score each stands for.
    std::multimap<double, std::string, std::greater<>> m_steps;
};

} // namespace

TrainingEvidence TrainingEvidence::of(const RunExaminer& run)
{
    TrainingEvidence evidence{
        run.model().view, {}, History::read(run.folder().eventsFile()).validations};
    const Dataset& labels = run.frozenLabels();
    for (const Image* image : labels.labelledImages(Split::Train)) {
        for (const Annotation& object : image->annotations)
            ++evidence.objectsByClass[run.model().classes.at(
                static_cast<std::size_t>(labels.labelOf(object.classId)))];
    }
    return evidence;
}

std::vector<std::string> nextStepsFor(const SplitPredictions& predictions, const Review& review,
                                      const TrainingEvidence& training)
{
    return Adviser(predictions, review, training).advise();
}

} // namespace headroom
