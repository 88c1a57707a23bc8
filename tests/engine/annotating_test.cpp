#include "engine/commands/prediction/quick_model.h"
#include "engine/commands/prediction/segment.h"
#include "engine/core/random.h"
#include "engine/dataset/image_edits.h"
#include "engine/geometry/polygon.h"
#include "engine/imaging/mask_pixels.h"
#include "engine/imaging/mask_shapes.h"
#include "engine/text/text.h"
#include "tests/support/qt_test.h"

#include <rapidcheck/Assertions.h>

using namespace headroom;
using namespace headroom::test;

namespace {

constexpr Size sheet{60, 40};

RunLengths randomStroke(Random& random)
{
    Polygon path(1 + random.index(4));
    std::ranges::generate(
        path, [&random] { return Point{random.uniform(-10, 70), random.uniform(-10, 50)}; });
    return pixelsOfStroke(path, random.uniform(1, 20), sheet);
}

} // namespace

/// What the drawing tools and the assistants rest on.
class AnnotatingTest : public QObject {
    Q_OBJECT

private slots:
    void aDifferenceHasThePixelsOfTheOneAlone()
    {
        QVERIFY(holdsForAllSeeds([](int seed) {
            Random random{seed};
            const RunLengths one = randomStroke(random);
            const RunLengths other = randomStroke(random);
            const RunLengths rest = differenceOf(one, other);
            RC_ASSERT(rest.isWhole() && rest.area() == unionOf({one, other}).area() - other.area());
            RC_ASSERT(unionOf({rest, other}) == unionOf({one, other}));
        }));
    }

    void aStrokeHasTheAreaOfItsPath()
    {
        const RunLengths stroke = pixelsOfStroke({{100, 100}, {400, 500}}, 80, {600, 600});
        QCOMPARE_LT(std::abs(static_cast<double>(stroke.area()) / (500 * 80 + 3.14159 * 1600) - 1),
                    0.005);
        QCOMPARE(pixelsOfStroke({{3, 3}}, 0.1, sheet).area(), 4);
    }

    void bridgedRingsComeApartAgain()
    {
        const auto hole = [](double x) { return Polygon{{x, 4}, {x, 8}, {x + 3, 8}, {x + 3, 4}}; };
        const std::vector<Polygon> rings =
            ringsOf(bridged({Box{0, 0, 30, 12}.corners(), hole(4), hole(9), hole(20)}));
        QCOMPARE(rings.size(), 4U);
        QVERIFY(signedAreaOf(rings[0]) == 360 && signedAreaOf(rings[3]) == -12);
    }

    void aSegmentersMaskBecomesEachKindOfShape()
    {
        cv::Mat pixels = cv::Mat::zeros(200, 300, CV_8U);
        pixels(cv::Rect(20, 30, 100, 80)).setTo(255);
        pixels(cv::Rect(50, 50, 30, 30)).setTo(0);
        pixels(cv::Rect(100, 90, 2, 2)).setTo(0);
        pixels(cv::Rect(250, 150, 3, 3)).setTo(255);
        const auto as = [mask = Mask(runLengthsOf(pixels))](ShapeKind kind) {
            return shapeFromMask(mask, kind, {300, 200}).value();
        };
        QVERIFY(as(ShapeKind::Box) == Shape(20, 30, 100, 80));
        QCOMPARE(as(ShapeKind::Bitmap).area(), 7100);
        QVERIFY(as(ShapeKind::Polygon).area() == 7100 &&
                as(ShapeKind::Polygon).mask().polygons().at(0).size() == 10);
        QCOMPARE(as(ShapeKind::RotatedBox).area(), 8000);
        QVERIFY(!shapeFromMask({}, ShapeKind::Box, sheet));
    }

    void aWindowHoldsItsRegion()
    {
        QVERIFY(!windowAround({10, 10, 50, 50}, {1280, 960}));
        QVERIFY(holdsForAllSeeds([](int seed) {
            Random random{seed};
            const Box region{random.uniform(0, 4500), random.uniform(0, 2500),
                             random.uniform(1, 1500), random.uniform(1, 1500)};
            const Box window = windowAround(region, {6000, 4000}).value();
            RC_ASSERT(window.encloses(region) && Box::covering({6000, 4000}).encloses(window));
        }));
    }

    void aSuggestedMaskCompletesItsLabel()
    {
        const Box box{10, 10, 20, 20};
        Dataset dataset{{{1, "a"}},
                        {{.id = 1,
                          .size = sheet,
                          .split = Split::Train,
                          .labelled = true,
                          .annotations = {{.classId = 1, .shape = box, .id = 4}}}}};
        const Mask mask(std::vector<Polygon>{{{12, 12}, {28, 12}, {20, 20}}});
        apply(setSuggestedMasks(dataset, {{1, {{1, Shape::of(mask), 0.9, "a model", 4}}}}),
              dataset);
        QVERIFY(!dataset.images[0].isUnfinished());
        QVERIFY(setObjects(dataset, 1, {}).images.at(0).after->suggestions.empty());

        apply(acceptSuggestions(dataset, std::array<ImageId, 1>{1}, 0.5), dataset);
        QVERIFY(dataset.images[0].annotations ==
                std::vector<Annotation>({{.classId = 1, .shape = {box, {mask}}, .id = 4}}));
    }

    void theQuickModelLearnsFromRareClassesAndRejections()
    {
        Dataset dataset{{{1, "common"}, {2, "rare"}}};
        for (ImageId id = 1; id <= 500; ++id)
            dataset.images.push_back({id,
                                      std::to_string(id),
                                      sheet,
                                      id == 2 ? Split::Test : Split::Train,
                                      true,
                                      {{id <= 2 ? 2 : 1, {1, 1, 9, 9}}}});
        dataset.images.push_back(
            {.id = 501, .file = "501", .size = sheet, .rejected = {{1, 1, 5, 5}}});
        const QuickLabels labels = QuickLabels::of(dataset, {77});
        const auto has = [&labels](const char* name) {
            return std::ranges::count(labels.examples, name, &QuickExample::file) == 1;
        };
        QVERIFY(labels.examples.size() == 64 && labels.examples.front().file == "77");
        QVERIFY(has("1") && has("501") && !has("2"));
        PredictionSession session;
        VERIFY_REFUSED(
            "needs 3 labelled images",
            learnQuickModel(session, QuickLabels::of({dataset.classes, {dataset.images[0]}}), {}));
    }

    void namesSortAsPeopleCount()
    {
        std::vector<std::string> names{"img10", "IMG2", "img1b", "img1", "alpha"};
        std::ranges::sort(names, {}, naturalSortKey);
        QCOMPARE(join(names, " "), "alpha img1 img1b IMG2 img10");
    }
};

QTEST_GUILESS_MAIN(AnnotatingTest)
#include "annotating_test.moc"
