#include "engine/formats/coco_results.h"
#include "engine/metrics/agreement.h"
#include "engine/metrics/coco_evaluator.h"
#include "engine/postprocessing/nms.h"
#include "tests/support/candidates.h"
#include "tests/support/qt_test.h"

#include <rapidcheck/Assertions.h>

using namespace headroom;
using namespace headroom::test;

namespace {

Box squareAt(double x, double side = 50)
{
    return {x, 0, side, side};
}

GroundTruth truthOf(const Box& box, int label = 0, bool crowd = false)
{
    return {box, label, box.area(), crowd};
}

/// Suppression and voting as they are defined: each box against every other.
std::vector<Detection> suppressedByDefinition(const std::vector<Detection>& ranked, double maxIou)
{
    const auto overlap = [maxIou](const Detection& a, const Detection& b) {
        return a.label == b.label && intersectionOverUnion(a.shape.box, b.shape.box) > maxIou;
    };
    std::vector<Detection> survivors;
    std::vector<Detection> voted;
    for (std::size_t place = 0; place < ranked.size(); ++place) {
        const Detection& one = ranked[place];
        if (std::ranges::any_of(survivors, std::bind_front(overlap, one)))
            continue;
        survivors.push_back(one);
        Box sum;
        double total = 0;
        for (const Detection& voter : std::span(ranked).subspan(place)) {
            if (!overlap(one, voter))
                continue;
            const double weight = voter.score * voter.score;
            sum = {sum.x + weight * voter.shape.box.x, sum.y + weight * voter.shape.box.y,
                   sum.width + weight * voter.shape.box.width,
                   sum.height + weight * voter.shape.box.height};
            total += weight;
        }
        voted.push_back(one);
        if (total > 0)
            voted.back().shape.box = {sum.x / total, sum.y / total, sum.width / total,
                                      sum.height / total};
    }
    return voted;
}

Scores scoreOneImage(const std::vector<GroundTruth>& truths,
                     const std::vector<Detection>& detections)
{
    DetectionLimit limit;
    limit.addImage(truths);
    CocoEvaluator scorer({"a", "b"}, limit.value());
    scorer.process(truths, detections);
    return scorer.evaluate();
}

} // namespace

class MetricsTest : public QObject {
    Q_OBJECT

private slots:
    void matchingGoesByTheSimilarityThatItIsGiven()
    {
        const auto tipsMeet = [](const Shape& detected, const GroundTruth& truth) {
            return detected.keypoints() == truth.shape.keypoints() ? 1.0 : 0.0;
        };
        const Box box{0, 0, 10, 10};
        const std::vector<GroundTruth> truths{{{box, {.keypoints = {{{1, 1}, 2}}}}, 0, 100}};
        const std::vector<Detection> found{{{box, {.keypoints = {{{9, 9}, 2}}}}, 0, 0.9},
                                           {{{50, 50, 5, 5}, truths[0].shape.parts()}, 0, 0.8}};
        for (const auto& [protocol, ap] :
             {std::pair(boxProtocol, 1.0), {Protocol{tipsMeet, areaOfBox}, 0.5}}) {
            CocoEvaluator evaluator({"a"}, boxProtocol.usualLimit, protocol);
            evaluator.process(truths, found);
            QCOMPARE(evaluator.evaluate().primary(), ap);
        }
    }

    void suppressionKeepsTheSurvivorsParts()
    {
        const Shape best{{0, 0, 10, 10}, {.rotated = RotatedBox{{5, 5}, 9, 2, 45}}};
        const std::vector<Detection> kept =
            nmsWithBoxVoting({{{1, 0, 10, 10}, 0, 0.5}, {best, 0, 0.9}}, {0.5, 0, 10});
        QVERIFY(kept.size() == 1 && kept[0].shape.box.x > 0 &&
                kept[0].shape.parts() == best.parts());
    }

    void perfectDetectionsScoreOne()
    {
        const Scores scores = scoreOneImage({truthOf(squareAt(0))}, {{squareAt(0), 0, 0.9}});
        QCOMPARE(scores.metrics.primary(), 1.0);
        QCOMPARE(scores.details.valueOf("ap_medium"), 1.0);
        QCOMPARE(scores.details.valueOf("ap_small"), notMeasured);
        QCOMPARE(scores.classes[1].metrics.primary(), notMeasured);
    }

    void aFalseAlarmLowersPrecisionAfterIt()
    {
        const Scores scores =
            scoreOneImage({truthOf(squareAt(0)), truthOf(squareAt(100))},
                          {{squareAt(0), 0, 0.9}, {squareAt(0), 0, 0.8}, {squareAt(100), 0, 0.7}});
        QCOMPARE(scores.metrics.primary(), (51 + 50 * 2.0 / 3) / 101);
        QCOMPARE(scores.details.valueOf("ar1"), 0.5);
        QCOMPARE(scores.details.valueOf("ar10"), 1.0);
    }

    void aLooseBoxCountsUpToItsIou()
    {
        const Scores scores =
            scoreOneImage({truthOf({0, 0, 100, 100})}, {{{0, 0, 100, 72}, 0, 0.9}});
        QCOMPARE(scores.metrics.primary(), 0.5);
        QCOMPARE(scores.metrics.valueOf("ap50"), 1.0);
        QCOMPARE(scores.details.valueOf("ap75"), 0.0);
    }

    void aMissedClassHalvesTheMean()
    {
        QCOMPARE(
            scoreOneImage({truthOf(squareAt(0)), truthOf(squareAt(0), 1)}, {{squareAt(0), 0, 0.9}})
                .metrics.primary(),
            0.5);
    }

    void detectionsInACrowdAreNotJudged()
    {
        const Scores scores = scoreOneImage(
            {truthOf(squareAt(0)), truthOf(squareAt(100, 500), 0, true)},
            {{squareAt(200), 0, 0.9}, {squareAt(300), 0, 0.8}, {squareAt(0), 0, 0.7}});
        QCOMPARE(scores.metrics.primary(), 1.0);
        QCOMPARE(scores.classes[0].objects, 1U);
    }

    void difficultBoxesAndIgnoredRegionsChangeNoScore()
    {
        const Dataset dataset{{{1, "a"}, {2, "b"}}};
        const Image image{.labelled = true,
                          .annotations = {{1, squareAt(0)},
                                          {1, squareAt(100), false, true},
                                          {1, squareAt(200), false, true}},
                          .suggestions = {{2, squareAt(300), 0.5}},
                          .ignored = {squareAt(400)}};
        std::vector<Detection> found{{squareAt(100), 0, 0.9},
                                     {squareAt(101), 0, 0.9},
                                     {squareAt(300), 0, 0.8},
                                     {squareAt(400), 0, 0.8},
                                     {squareAt(0), 0, 0.7}};
        QCOMPARE(scoreOneImage(groundTruthOf(image, dataset), found).metrics.valueOf("ap50"), 1.0);
        found.front().shape.box = squareAt(500);
        QCOMPARE(scoreOneImage(groundTruthOf(image, dataset), found).metrics.valueOf("ap50"), 0.5);
    }

    void theLimitOnDetectionsRisesOnlyWithADenseClass()
    {
        std::vector<GroundTruth> truths(100, truthOf(squareAt(0)));
        truths.insert(truths.end(), 100, truthOf(squareAt(0), 1));
        QCOMPARE(scoreOneImage(truths, {}).maxDetections, 100U);
        truths.push_back(truths.back());
        QCOMPARE(scoreOneImage(truths, {}).maxDetections, 202U);
    }

    void suppressionStaysWithinAClass()
    {
        const std::vector<Detection> all{{squareAt(0), 0, 0.5},
                                         {squareAt(0), 0, 1},
                                         {squareAt(0), 1, 0.25},
                                         {squareAt(40), 0, 0.125}};
        QCOMPARE(nmsWithBoxVoting(all, {0.6, 0, 10}), std::vector({all[1], all[2], all[3]}));
        QCOMPARE(nmsWithBoxVoting(all, {0.6, 0.25, 10}), std::vector({all[1], all[2]}));
        QCOMPARE(nmsWithBoxVoting(all, {0.6, 0, 1}), std::vector({all[1]}));
    }

    void suppressedBoxesVoteWhateverTheThreshold()
    {
        const std::vector<Detection> all{
            {squareAt(0), 0, 1}, {squareAt(5), 0, 0.5}, {squareAt(9), 1, 0.5}};
        QCOMPARE(nmsWithBoxVoting(all, {0.6, 0.9, 10}),
                 std::vector<Detection>({{squareAt(1), 0, 1}}));
    }

    void suppressionMissesNoOverlap()
    {
        const auto agrees = [](int seed) {
            Random random{seed};
            std::vector<Detection> ranked = CandidateScene{.candidates = 700,
                                                           .objects = 1 + random.index(30),
                                                           .classes = 1 + random.index(2),
                                                           .scatter = random.uniform(0.1, 1)}
                                                .draw(random);
            // Whole pixels give equal sides, and IoUs that lie on the limit itself.
            for (auto& [shape, label, score] : std::span(ranked).first(350)) {
                Box& box = shape.box;
                box = {std::round(box.x / 8), std::round(box.y / 8), std::round(box.width / 8),
                       std::round(box.height / 8)};
            }
            ranked[random.index(700)].shape.box.width = HUGE_VAL;
            const double maxIou = std::array{0.0, 0.25, 0.5, 0.7, 1.0}.at(random.index(5));
            const std::vector<Detection> expected = suppressedByDefinition(ranked, maxIou);
            RC_ASSERT(nmsWithBoxVoting(ranked, {maxIou, 0, 700}) == expected);
            RC_ASSERT(nms(ranked, {maxIou, 0, 700}).size() == expected.size());
        };
        QVERIFY(holdsForAllSeeds(agrees, 40));
    }

    void agreementAllowsForTiesAndNothingElse()
    {
        std::vector<Detection> ours;
        while (ours.size() < 20)
            ours.push_back({squareAt(100.0 * std::ssize(ours)), 0, 0.49 - 0.01 * std::ssize(ours)});
        const auto after = [&ours](const std::function<void(Detection&)>& change,
                                   double threshold = 0.3) {
            std::vector<Detection> theirs = ours;
            std::ranges::for_each(theirs, change);
            Agreement agreement;
            agreement.addImage(ours, theirs, threshold);
            return agreement;
        };
        const Agreement close = after(
            [](Detection& one) { one = {squareAt(one.shape.box.x + 0.25), 0, one.score - 0.001}; });
        QVERIFY(close.holds() && close.differing == 0 && close.maxBoxError == 0.25);
        QVERIFY(
            after([](Detection& one) { one.shape.box.y += one.shape.box.x == 0 ? 5 : 0; }).holds());
        QVERIFY(!after([](Detection& one) {
                     one.shape.box.y += one.shape.box.x < 200 ? 5 : 0;
                 }).holds());
        QVERIFY(!after([](Detection& one) { one.shape.box.width += 0.6; }).holds());
        QVERIFY(!after([](Detection& one) { one.score -= 0.006; }).holds());
        QVERIFY(!after([](Detection& one) { one.label = 1; }, 0.9).holds());
        QVERIFY(!Agreement().holds());
    }

    void resultsFilesAreChecked()
    {
        const Scratch scratch;
        const Path truth =
            scratch.write("truth.json", R"({"images": [{"id": 5}], "categories": [{"id": 9}],
            "annotations": [{"image_id": 5, "category_id": 9, "bbox": [0, 0, 50, 50], "area": 10}]})");
        const auto score = [&](const char* text) {
            return scoreCocoResults(truth, scratch.write("found.json", text));
        };
        QCOMPARE(score(R"([{"image_id": 5, "category_id": 9, "bbox": [0, 0, 50, 50], "score": 1}])")
                     .details.valueOf("ap_small"),
                 1.0);
        QCOMPARE(score("[]").metrics.primary(), 0.0);
        VERIFY_REFUSED("found.json: a box refers to image 6", score(R"([{"image_id": 6}])"));
        VERIFY_REFUSED("'category_id' not found", score(R"([{"image_id": 5}])"));
        VERIFY_REFUSED("not a COCO results file", score("{}"));
    }
};

QTEST_GUILESS_MAIN(MetricsTest)
#include "metrics_test.moc"
