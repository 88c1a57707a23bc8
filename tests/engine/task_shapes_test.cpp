#include "engine/dataset/image_edits.h"
#include "engine/geometry/rasterising.h"
#include "engine/loader/augmentation.h"
#include "engine/metrics/agreement.h"
#include "engine/metrics/protocols.h"
#include "engine/postprocessing/nms.h"
#include "engine/postprocessing/tile_merging.h"
#include "tests/support/qt_test.h"

#include <opencv2/imgproc.hpp>
#include <rapidcheck.h>

using namespace headroom;
using namespace headroom::test;

namespace {

Shape filled(const Box& box)
{
    return {box, {Mask(std::vector<Polygon>{box.corners()})}};
}

RotatedBox randomRectangle(Random& random)
{
    return {{random.uniform(40, 60), random.uniform(40, 60)},
            random.uniform(5, 60),
            random.uniform(5, 60),
            random.uniform(-180, 180)};
}

cv::RotatedRect toOpenCv(const RotatedBox& box)
{
    return {cv::Point2d(box.centre.x, box.centre.y), cv::Size2d(box.width, box.height),
            static_cast<float>(box.degrees)};
}

std::string pairsAmong(const std::vector<std::string>& names)
{
    return spellMirrorPairs({names});
}

Scores scoresOf(TaskKind kind, const std::vector<Annotation>& labels,
                const std::vector<Detection>& found)
{
    const Dataset dataset{{{1, "a"}}};
    const std::unique_ptr<Evaluator> evaluator = Task::of(kind).makeEvaluator({"a"}, 100);
    evaluator->process(Task::of(kind).truthsOf({.annotations = labels}, dataset), found);
    return evaluator->evaluate();
}

Shape placed(TaskKind task, const Shape& label, const Skeleton& skeleton,
             const Placement& placement)
{
    const Dataset dataset{{{.id = 1, .name = "a", .skeleton = skeleton}}};
    Target target;
    LabelPlacer(dataset, task)
        .place({.size = {100, 100}, .annotations = {{1, label}}}, placement, target);
    return target.objects.at(0).shape;
}

} // namespace

/// What masks, keypoints and rotated boxes need outside the network.
class TaskShapesTest : public QObject {
    Q_OBJECT

private slots:
    void aPolygonCoversThePixelsWhoseCentresItHolds()
    {
        QVERIFY(holdsForAllSeeds([](int seed) {
            Random random{seed};
            const RotatedBox box = randomRectangle(random);
            const RunLengths pixels =
                rasterised(Mask(std::vector<Polygon>{box.corners()}), {70, 64});
            const Shape inner =
                Shape::of(RotatedBox{box.centre, box.width - 0.6, box.height - 0.6, box.degrees});
            const Shape outer =
                Shape::of(RotatedBox{box.centre, box.width + 0.6, box.height + 0.6, box.degrees});
            RC_ASSERT(pixels.isWhole());
            for (int trial = 0; trial < 200; ++trial) {
                const Point centre{std::floor(random.uniform(0, 70)) + 0.5,
                                   std::floor(random.uniform(0, 64)) + 0.5};
                RC_ASSERT(
                    (pixels.contains(centre) ? outer.contains(centre) : !inner.contains(centre)));
            }
        }));
    }

    void aMapsOutlineKeepsItsHolesAndParts()
    {
        const std::vector<float> shares{1, 1, 1, 0, 0, 1, 0, 1, 0, 1, 1, 1, 1, 0, 0};
        const RunLengths pixels =
            rasterised(maskStretchedOver({10, 0, 50, 30}, shares, {5, 3}), {60, 30});
        for (std::size_t row = 0; row < 3; ++row) {
            for (std::size_t column = 0; column < 5; ++column)
                QCOMPARE(pixels.contains({15 + 10 * static_cast<double>(column),
                                          5 + 10 * static_cast<double>(row)}),
                         shares[5 * row + column] == 1);
        }
        QCOMPARE(maskStretchedOver({0, 0, 2, 1}, std::vector{0.8F, 0.F}, {2, 1}).extent(),
                 Box({0, 0, 0.5 + (0.8F - 0.5) / 0.8F, 1}));
        QVERIFY(maskStretchedOver({0, 0, 2, 1}, std::vector{0.4F, std::nanf("")}, {2, 1}).empty());
    }

    void rotatedIouAndTheLeastRectangleAreOpenCvs()
    {
        double worst = 0;
        QVERIFY(holdsForAllSeeds(
            [&worst](int seed) {
                Random random{seed};
                const RotatedBox a = randomRectangle(random);
                const RotatedBox b = randomRectangle(random);
                std::vector<cv::Point2f> region;
                cv::rotatedRectangleIntersection(toOpenCv(a), toOpenCv(b), region);
                const double shared = region.size() < 3 ? 0 : cv::contourArea(region);
                worst = std::max(worst, std::abs(intersectionOverUnion(a, b) -
                                                 shared / (a.area() + b.area() - shared)));

                std::vector<cv::Point2f> corners(8);
                toOpenCv(a).points(corners.data());
                toOpenCv(b).points(&corners[4]);
                const Shape both{{}, {Mask({a.corners(), b.corners()})}};
                RC_ASSERT(std::abs(both.rectangle().area() / cv::minAreaRect(corners).size.area() -
                                   1) < 1e-4);
            },
            1000));
        qInfo("rotated IoU within %.1e of OpenCV's", worst);
        QCOMPARE_LT(worst, 5e-4); // OpenCV computes in single precision.
    }

    void neighboursAtASlantSurviveSuppressionAndSeams()
    {
        const Detection left{Shape::of(RotatedBox{{100, 50}, 60, 6, 45}), 0, 0.9};
        const Detection right{Shape::of(RotatedBox{{105, 45}, 60, 6, 45}), 0, 0.8};
        const Detection twin{Shape::of(RotatedBox{{100.5, 50}, 6, 60, -45}), 0, 0.7};
        QCOMPARE_GT(intersectionOverUnion(left.shape.box, right.shape.box), 0.6);
        QCOMPARE(rotatedNms({left, right, twin}, {0.4, 0, 10}), std::vector({left, right}));

        const std::vector<TileDetections> tiles{{{0, 0, 150, 100}, {left}},
                                                {{50, 0, 150, 100}, {right, twin}}};
        QCOMPARE(mergeTiles(tiles, {200, 100}), std::vector({left, right}));

        Dataset dataset{{{1, "car"}},
                        {{.id = 1,
                          .size = {200, 100},
                          .suggestions = {{1, left.shape, 0.9}, {1, right.shape, 0.8}}}}};
        apply(acceptSuggestions(dataset, std::vector<ImageId>{1}, 0.5), dataset);
        QCOMPARE(dataset.images[0].annotations.size(), 2U);
    }

    void piecesJoinAtASeam()
    {
        const auto piece = [](const Box& box, float head, double score) {
            return Detection{{box,
                              {filled(box).mask(),
                               {{{box.x, 5}, 2, head}, {{box.right(), 5}, 2, 1 - head}},
                               RotatedBox::turning(box, 0)}},
                             0,
                             score};
        };
        const std::vector<TileDetections> tiles{
            {{0, 0, 100, 50}, {piece({20, 10, 80, 20}, 0.9F, 0.9)}},
            {{70, 0, 100, 50}, {piece({70, 10, 80, 20}, 0.1F, 0.8)}}};
        const std::vector<Detection> merged = mergeTiles(tiles, {170, 50});
        QCOMPARE(merged.size(), 1U);
        const Shape& whole = merged[0].shape;
        QCOMPARE(whole.mask().area(), 130.0 * 20);
        QCOMPARE(whole.rectangle().area(), 130.0 * 20);
        QVERIFY(whole.keypoints()[0].position.x == 20 && whole.keypoints()[1].position.x == 150);
    }

    void anObjectWithOnlyABoxCountsOnlyForBoxes()
    {
        const Box plain{50, 0, 20, 20};
        const std::vector<Annotation> labels{{1, filled({0, 0, 20, 20})}, {1, plain}};
        const Detection hit{labels[0].shape, 0, 0.5};
        const Scores missed = scoresOf(TaskKind::Masks, labels, {hit});
        QVERIFY(missed.primary() == 1 && missed.details.valueOf("box_ap") < 0.51);
        const Scores found = scoresOf(TaskKind::Masks, labels, {{filled(plain), 0, 0.9}, hit});
        QVERIFY(found.primary() == 1 && found.details.valueOf("box_ap") == 1);
        QCOMPARE(scoresOf(TaskKind::Masks, labels,
                          {{{hit.shape.box, filled({0, 0, 9, 20}).parts()}, 0, 0.5}})
                     .primary(),
                 0.0);
    }

    void swappedEndsAreAMiss()
    {
        const Shape tube{{0, 0, 100, 30}, {.keypoints = {{{5, 15}, 2}, {{95, 15}, 2}}}};
        QCOMPARE(scoresOf(TaskKind::Keypoints, {{1, tube}}, {{tube, 0, 1}}).primary(), 1.0);
        QCOMPARE(
            scoresOf(TaskKind::Keypoints, {{1, tube}}, {{withPairsSwapped(tube, {{0, 1}}), 0, 1}})
                .primary(),
            0.0);
    }

    void aClassWithoutKeypointsMatchesByItsBox()
    {
        const Box ball{0, 0, 20, 20};
        QCOMPARE(keypointSimilarity(ball, {ball, 0, 400}), 1.0);
    }

    void twoRunsOfAModelMustAgreeInEveryPart()
    {
        const Box box{0, 0, 20, 20};
        const auto differing = [&](const ShapeParts& ours, const ShapeParts& theirs) {
            Agreement agreement;
            agreement.addImage(std::vector{Detection{{box, ours}, 0, 1}},
                               std::vector{Detection{{box, theirs}, 0, 1}}, 0.5);
            return agreement.differing;
        };
        QCOMPARE(differing(filled(box).parts(), filled({0, 0, 20, 19}).parts()), 0);
        QCOMPARE(differing(filled(box).parts(), filled({0, 0, 20, 15}).parts()), 2);
        QCOMPARE(differing({.keypoints = {{{1, 1}, 2}}}, {.keypoints = {{{1, 2}, 2}}}), 2);
        QCOMPARE(differing({.rotated = {{{9, 9}, 20, 9, 0}}}, {.rotated = {{{9, 9}, 9, 20, 90}}}),
                 0);
        QCOMPARE(differing({.rotated = {{{9, 9}, 20, 9, 0}}}, {.rotated = {{{9, 9}, 20, 9, 9}}}),
                 2);
    }

    void mirrorPairsAreFoundFromTheNames()
    {
        QCOMPARE(pairsAmong({"nose", "left_ear", "right_ear", "RightEye", "lefteye"}),
                 "left_ear=right_ear, lefteye=RightEye");
        QCOMPARE(pairsAmong({"L_eye", "R_eye", "pawL", "pawR", "tail"}), "L_eye=R_eye, pawL=pawR");
        QCOMPARE(pairsAmong({"tl", "tr", "br", "bl"}), "tl=tr, bl=br");
        QCOMPARE(pairsAmong({"head", "tail_tip"}), "none");
        QCOMPARE(pairsAmong({"1"}), "none");
        for (const std::vector<std::string>& unknown : {std::vector<std::string>{"1", "2"},
                                                        {"corner_a", "corner_b"},
                                                        {"left_ear", "right_ear", "left_eye"}})
            QVERIFY(!mirrorPairsOf({unknown}));
    }

    void mirrorPairsCanBeEdited()
    {
        const Skeleton numbered{{"1", "2", "3"}};
        QCOMPARE(spellMirrorPairs(withMirrorPairs(numbered, " 3 = 1\n")), "3=1");
        QCOMPARE(mirrorPairsOf(withMirrorPairs(numbered, "None")), KeypointPairs());
        for (const auto& [stated, then] :
             {std::pair("none", "left=right"), {"a=b", "a=b, left=right"}}) {
            Skeleton merged = withMirrorPairs({{"a", "b"}}, stated);
            merged.absorb({{"left", "right"}});
            QCOMPARE(spellMirrorPairs(merged), then);
        }
        QCOMPARE(withMirrorPairs(withMirrorPairs(numbered, "none"), "auto"), numbered);
        VERIFY_REFUSED("no keypoint named '4'", withMirrorPairs(numbered, "1=4"));
        VERIFY_REFUSED("named twice", withMirrorPairs(numbered, "1=2, 2=3"));
        VERIFY_REFUSED("not a pair", withMirrorPairs(numbered, "1 2"));
    }

    void oneFlipSwapsThePairsAndTwoDoNot()
    {
        const Shape face{{10, 10, 40, 40}, {.keypoints = {{{20, 20}, 2}}}};
        const Skeleton skeleton{{"left_eye", "right_eye"}};
        Placement flipped{{0, 0, 100, 100}, {0, 0, 100, 100}, {100, 100}, {}, /*mirrored=*/true};
        QCOMPARE(placed(TaskKind::Keypoints, face, skeleton, flipped).keypoints(),
                 std::vector<Keypoint>({{}, {{80, 20}, 2}}));
        flipped.mirroredVertically = true;
        QCOMPARE(placed(TaskKind::Keypoints, face, skeleton, flipped).keypoints(),
                 std::vector<Keypoint>({{{80, 80}, 2}}));
    }

    void aCutOffObjectsBoxFitsWhatIsLeft()
    {
        const Placement cropped{{0, 0, 50, 100}, {0, 0, 100, 100}, {100, 100}};
        const Shape wedge{{20, 20, 60, 60},
                          {Mask(std::vector<Polygon>{Polygon{{20, 20}, {80, 20}, {80, 80}}})}};
        QCOMPARE(placed(TaskKind::Masks, wedge.fittedTo({0, 20, 60, 60}), {}, cropped).box,
                 Box({0, 20, 50, 50}));
        const Shape bar = placed(TaskKind::Oriented, filled({10, 20, 60, 10}), {}, cropped);
        QVERIFY(areWithin(bar.box, {10, 20, 40, 10}, 1e-9) &&
                std::abs(bar.rectangle().area() - 400) < 1e-9);
    }
};

QTEST_GUILESS_MAIN(TaskShapesTest)
#include "task_shapes_test.moc"
