#include "engine/core/random.h"
#include "engine/options/adjustments.h"
#include "engine/planning/advice.h"
#include "engine/planning/card_claim.h"
#include "engine/planning/governor.h"
#include "engine/planning/plan_file.h"
#include "tests/support/qt_test.h"

#include <rapidcheck/Assertions.h>

using namespace headroom;
using namespace headroom::test;

namespace {

constexpr Memory plenty{64 * gibibyte, 64 * gibibyte};

/// Round figures near those of the real models.
Profile profileOf(const Settings& settings)
{
    const bool nano = settings.model == "fcos-nano";
    const Bytes weights = (nano ? 7 : 48) * mebibyte;
    return {
        .config = {settings.entry().name, !nano},
        .program = 150 * mebibyte,
        .weights = weights,
        .trainable = settings.freeze == 5 ? weights / 10 : weights,
        .plain = {.moments = {{0, 400}}, .activations = {0, 300}, .seconds = {0.02, 1e-6}},
        .recomputing = {.moments = {{0, 250}}, .activations = {0, 100}, .seconds = {0.026, 1.3e-6}},
        .prediction = {.moments = {{0, 100}}, .seconds = {0.01, 3e-7}},
        .secondsPerDecodedPixel = 5e-9};
}

Planner plannerFor(const Settings& settings, bool onCard = false)
{
    const Profile profile = profileOf(settings);
    return {onCard ? estimatedForCard(profile) : profile,
            {.canvas = {settings.size, settings.size}},
            settings};
}

/// Two images of 2560 px with a box of 24 px. Their files need not exist.
Dataset largeImages()
{
    const Image image{.size = {2560, 2560},
                      .split = Split::Train,
                      .labelled = true,
                      .annotations = {{1, {100, 100, 24, 24}}}};
    return {{{1, "a"}}, {image, image}};
}

/// 80 train and 20 val photos of 1600 by 1200, whose files need not exist.
Planner photoPlanner(const Settings& settings, bool onCard, const char* file = "photo.png")
{
    Dataset dataset{{{1, "a"}}};
    for (int index = 0; index < 100; ++index)
        dataset.images.push_back({.file = file,
                                  .size = {1600, 1200},
                                  .split = index < 80 ? Split::Train : Split::Val,
                                  .labelled = true});
    const Profile profile = profileOf(settings);
    return {onCard ? estimatedForCard(profile) : profile, workloadOf(dataset, settings), settings};
}

std::string flagsOf(const FitAssessment& assessment)
{
    std::string flags;
    for (const FitSuggestion& suggestion : assessment.suggestions)
        flags += suggestion.options.front() + ' ';
    return flags;
}

} // namespace

class PlanningTest : public QObject {
    Q_OBJECT

private slots:
    void theEnvelopeIsTheHighestLine()
    {
        QVERIFY(holdsForAllSeeds([](int seed) {
            Random random{seed};
            std::vector<LinearCost> lines(30);
            for (LinearCost& line : lines)
                line = {std::floor(random.uniform(0, 20)) * 100, std::floor(random.uniform(0, 20))};
            const auto pixels = static_cast<std::int64_t>(random.index(1000));
            RC_ASSERT(PassProfile{upperEnvelope(lines)}.peakAt(pixels) ==
                      PassProfile{lines}.peakAt(pixels));
        }));
    }

    void aPlanFitsAndMoreMemoryIsNeverSlower()
    {
        QVERIFY(holdsForAllSeeds([](int seed) {
            Random random{seed};
            const Planner planner = plannerFor({.size = 32 * static_cast<int>(4 + random.index(30)),
                                                .batch = static_cast<int>(1 + random.index(40))},
                                               random.chance(0.5));
            const Memory least = planner.forecast(planner.smallest()).need;
            RC_ASSERT(!planner.fastestWithin({least.device - 1, plenty.host}));
            double seconds = 1e9;
            for (Bytes budget = least.device; budget < 8 * gibibyte; budget += budget / 3) {
                const Forecast forecast =
                    planner.forecast(planner.fastestWithin({budget, plenty.host}).value());
                RC_ASSERT(forecast.need.device <= budget &&
                          forecast.stepSeconds <= std::exchange(seconds, forecast.stepSeconds));
            }
        }));
    }

    void whatTheUserFixesStaysFixed()
    {
        const Planner planner =
            plannerFor({.microBatch = 3, .recompute = "on", .offload = "average"}, true);
        const Plan plan = planner.fastestWithin(plenty).value();
        QVERIFY(plan.microBatch == 3 && plan.recompute && plan.offload == Offload::Average);
        QCOMPARE(planner.smallest().microBatch, 3);
    }

    void aCardsPlanBoundsTheHostToo()
    {
        const Planner planner = plannerFor({}, true);
        QVERIFY(!planner.fastestWithin({plenty.device, 200 * mebibyte}));
    }

    void spareMemoryShortensTheTimeBetweenEpochs()
    {
        const Planner planner = photoPlanner({}, true);
        const Plan roomy = planner.fastestWithin(plenty).value();
        QCOMPARE(roomy.cache, 3 * (80 * 896 * 672 + 20 * 640 * 480));
        QVERIFY(roomy.validationBatch == 20 && roomy.validationDepth > 20 && roomy.backgroundSave);

        Plan blocking = roomy;
        blocking.backgroundSave = false;
        QCOMPARE(planner.forecast(roomy).peak.host - planner.forecast(blocking).peak.host,
                 4 * (48 * mebibyte));

        const Plan tight = planner.fastestWithin(planner.forecast(planner.smallest()).need).value();
        QVERIFY(tight.cache == 0 && tight.validationBatch < 4 && !tight.backgroundSave);
    }

    void theCpuSpendsNoMemoryOnSmallGains()
    {
        const Plan slow =
            photoPlanner({.size = 1600}, false, "a.jpg").fastestWithin(plenty).value();
        QVERIFY(slow.cache == 0 && slow.validationDepth == 0 && !slow.backgroundSave);
        QCOMPARE_GT(photoPlanner({}, false).fastestWithin(plenty)->cache, 0);
        QVERIFY(photoPlanner({.size = 160}, false).fastestWithin(plenty)->backgroundSave);
    }

    void aPlanFileMayLackTheNewerKeys()
    {
        const Scratch scratch;
        const Plan plan{.validationBatch = 4, .validationDepth = 5, .backgroundSave = true};
        writePlan(scratch / "plan.json", plan);
        QCOMPARE(readPlanIfAny(scratch / "plan.json"), plan);
        const Path earlier = scratch.write("earlier.json", R"({"version": 1, "device": "cpu",
            "precision": "fp32", "micro_batch": 1, "threads": 1, "loader_threads": 1})");
        QCOMPARE(readPlanIfAny(earlier), Plan());
    }

    void aPredictionKeepsOffTheCardsThatTrain()
    {
        const Scratch scratch;
        qputenv("HEADROOM_CACHE", pathToQString(scratch.path()).toLocal8Bit());
        const std::vector<Card> cards{{.uuid = "a", .free = 2 * gibibyte},
                                      {.uuid = "b", .free = 4 * gibibyte},
                                      {.uuid = "c", .free = 300 * mebibyte}};
        using enum CardClaim::Use;
        QCOMPARE(cardForPrediction(cards, {}), 1U);
        QVERIFY(!cardForPrediction(cards, 400 * mebibyte));
        {
            std::optional<CardClaim> first(std::in_place, Training, std::vector{cards[1]});
            QCOMPARE(cardForPrediction(cards, {}), 0U);
            const CardClaim second(Training, cards);
            first.reset();
            QVERIFY(!cardForPrediction(cards, {}) && !CardClaim::exists(Prediction, cards[1]));
        }
        scratch.write("cards/b/training/left-by-a-crash.lock", "");
        QCOMPARE(cardForPrediction(cards, {}), 1U);
    }

    void aCardIsSharedOnlyBeyondWhatItsTrainingsNeed()
    {
        const Scratch scratch;
        qputenv("HEADROOM_CACHE", pathToQString(scratch.path()).toLocal8Bit());
        const std::vector<Card> cards{{.uuid = "a", .free = 5 * gibibyte}};
        using enum CardClaim::Use;
        const CardClaim training(Training, cards);
        QCOMPARE(roomBesideTrainings(cards[0]), 0);
        const CardClaim planned(Reservation, cards, 2 * gibibyte);
        QCOMPARE(roomBesideTrainings(cards[0]), 3 * gibibyte);
        const CardClaim second(Training, cards);
        QCOMPARE(roomBesideTrainings(cards[0]), 0);
    }

    void aStoredPlanLastsWhileItFits()
    {
        const Plan stored{.microBatch = 3, .loaderDepth = 2};
        QCOMPARE(PlanGovernor(plannerFor({}), plenty, stored).plan(), stored);
        QCOMPARE(PlanGovernor(plannerFor({.microBatch = 1}), plenty, stored).plan().microBatch, 1);
        QCOMPARE_LT(
            PlanGovernor(plannerFor({.memory = 600 * mebibyte}), plenty, stored).plan().microBatch,
            3);
    }

    void steppingDownEndsAtTheSmallestPlan()
    {
        PlanGovernor governor(plannerFor({.batch = 64}, true), plenty);
        const auto need = [&] { return governor.planner().forecast(governor.plan()).need.device; };
        int steps = 0;
        for (Bytes before = plenty.device; need() < before; governor.stepDown(), ++steps)
            before = need();
        QCOMPARE(need(), governor.planner().forecast(governor.planner().smallest()).need.device);
        QCOMPARE_GT(steps, 4);
    }

    void steppingUpWaitsLongerAfterEachFailure()
    {
        PlanGovernor governor(plannerFor({.size = 320}), plenty);
        const Plan best = governor.plan();
        const auto stepsUntilBack = [&] {
            governor.stepDown();
            int steps = 0;
            for (; governor.plan() != best && steps < 100; ++steps)
                governor.follow(plenty);
            return steps;
        };
        QCOMPARE(stepsUntilBack(), 9);
        QCOMPARE(stepsUntilBack(), 17);
    }

    void everySuggestionFits()
    {
        const Settings settings{.size = 1280, .memory = 700 * mebibyte};
        const FitAssessment assessment = assess(largeImages(), settings, plenty, profileOf);
        VERIFY_CONTAINS(assessment.message, "activations are too large");
        for (const char* flag : {"--memory", "--tile", "--size", "--model"})
            VERIFY_CONTAINS(flagsOf(assessment), flag);
        for (const FitSuggestion& suggestion : assessment.suggestions) {
            const FitAssessment changed = assess(
                largeImages(), withOverrides(settings, suggestion.change()), plenty, profileOf);
            QVERIFY(changed.fits && changed.forecast.peak.device == suggestion.peak);
        }
    }

    void whenWeightsAreTheProblemResolutionIsNoAnswer()
    {
        Dataset dataset = largeImages();
        for (Image& image : dataset.images)
            image.size = {320, 320};
        const FitAssessment assessment =
            assess(dataset, {.size = 320, .memory = 390 * mebibyte}, plenty, profileOf);
        VERIFY_CONTAINS(assessment.message, "batch or resolution cannot help");
        QCOMPARE(flagsOf(assessment), "--memory --freeze --optimizer --model ");
    }

    void tilesAreSuggestedForBoxesThatResizingMakesTiny()
    {
        const FitAssessment shrunk = assess(largeImages(), {}, plenty, profileOf);
        VERIFY_CONTAINS(shrunk.message, "100% of the boxes under 8 px");
        QVERIFY(shrunk.fits && flagsOf(shrunk) == "--tile ");
        QVERIFY(!assess(largeImages(), {.tile = 512}, plenty, profileOf).hasRemarks);
    }

    void moreObjectsThanQueriesAreWarnedOf()
    {
        Dataset dataset = largeImages();
        dataset.images[0].annotations.resize(301, {1, {0, 0, 400, 400}});
        VERIFY_CONTAINS(assess(dataset, {.model = "dfine-n"}, plenty, profileOf).message,
                        "at most 300 objects in one image, and that limit is exceeded in 1 image");
        QVERIFY(!assess(dataset, {.model = "dfine-n", .tile = 512}, plenty, profileOf).hasRemarks);
        QVERIFY(!assess(dataset, {}, plenty, profileOf).hasRemarks);
    }

    void aGivenLearningRateFollowsAnAdjustedBatch()
    {
        const Settings before{.batch = 4, .learningRate = 0.002};
        const Settings after = adjusted(before, {{"batch", "16"}});
        QCOMPARE(after.peakLearningRate(), 0.004);
        QCOMPARE(
            describeAdjustment(before, after),
            "Adjusted batch from 4 to 16. The peak learning rate is rescaled from 0.002 to 0.004.");
    }
};

QTEST_GUILESS_MAIN(PlanningTest)
#include "planning_test.moc"
