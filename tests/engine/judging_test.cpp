#include "engine/commands/review/next_steps.h"
#include "engine/metrics/bootstrap.h"
#include "tests/support/qt_test.h"

using namespace headroom;
using namespace headroom::test;

namespace {

/// Forty images with a large object of the first class and a small one of the second.
SplitPredictions predictionsThatFind(const std::function<bool(int image, int label)>& finds)
{
    SplitPredictions predictions{.classes = {"large", "small"}};
    for (int image = 0; image < 40; ++image) {
        predictions.sizes.push_back({2000, 2000});
        ImageResult& result = predictions.images.emplace_back();
        for (const auto& [box, label] :
             {std::pair(Box{0, 0, 500, 500}, 0), std::pair(Box{900, 900, 20, 20}, 1)}) {
            result.truths.push_back({box, label, box.area()});
            if (finds(image, label))
                result.detections.push_back({box, label, 0.9 - image / 1000.0});
        }
    }
    return predictions;
}

CocoEvaluator evaluatorOf(const SplitPredictions& predictions)
{
    CocoEvaluator evaluator(predictions.classes, 100);
    for (const auto& [truths, detections] : predictions.images)
        evaluator.process(truths, detections);
    return evaluator;
}

} // namespace

/// Comparing runs, and saying what would help one.
class JudgingTest : public QObject {
    Q_OBJECT

private slots:
    void aResampleScoresAsItsImagesWould()
    {
        const SplitPredictions all =
            predictionsThatFind([](int image, int label) { return (image + label) % 3 != 0; });
        SplitPredictions drawn{.classes = all.classes};
        Resample times;
        for (const ImageResult& image : all.images)
            drawn.images.insert(drawn.images.end(),
                                static_cast<std::size_t>(times.emplace_back(std::ssize(times) % 3)),
                                image);
        QCOMPARE(evaluatorOf(all).primaryOfEach({&times, 1}).at(0),
                 evaluatorOf(drawn).evaluate().primary());
    }

    void onlyAClearGapIsMoreThanNoise()
    {
        const auto missing = [](int every, int first) {
            return evaluatorOf(
                predictionsThatFind([=](int image, int) { return image % every != first; }));
        };
        const ScoreGap slight = gapBetween(missing(8, 0), missing(10, 1));
        QVERIFY(slight.value > 0 && !slight.isMoreThanNoise());
        const ScoreGap clear = gapBetween(missing(10, 1), missing(2, 0));
        QVERIFY(clear.isMoreThanNoise() && clear.low < clear.value && clear.value < clear.high);
    }

    void theAdviceFollowsTheEvidence()
    {
        const auto adviceFor = [](const SplitPredictions& predictions,
                                  const TrainingEvidence& training) {
            return join(nextStepsFor(predictions, predictions.review(), training), " ");
        };
        const SplitPredictions perfect = predictionsThatFind([](int, int) { return true; });
        const SplitPredictions coarse =
            predictionsThatFind([](int image, int label) { return label == 0 || image < 5; });
        VERIFY_CONTAINS(adviceFor(perfect, {{640}}), "No single cause");
        VERIFY_CONTAINS(adviceFor(coarse, {{640}}), "Train on tiles");
        VERIFY_CONTAINS(adviceFor(coarse, {{640, 640}, {{"large", 500}, {"small", 12}}}),
                        "Label more of small");
        VERIFY_CONTAINS(
            adviceFor(perfect, {{640}, {}, {{10, 1, {{"ap", 0.3}}}, {20, 2, {{"ap", 0.5}}, true}}}),
            "Train for longer");
    }
};

QTEST_GUILESS_MAIN(JudgingTest)
#include "judging_test.moc"
