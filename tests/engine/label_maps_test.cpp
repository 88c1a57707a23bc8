#include "engine/dataset/class_edits.h"
#include "engine/geometry/tiling.h"
#include "engine/loader/sampler.h"
#include "engine/postprocessing/label_maps.h"
#include "engine/tasks/semantic_task.h"
#include "tests/support/qt_test.h"
#include "tests/support/shaped_scenes.h"

using namespace headroom;
using namespace headroom::test;

namespace {

/// One row, with a digit for each label and a dot for what is ignored.
LabelMap rowOf(std::string_view text)
{
    LabelMap map({static_cast<int>(text.size()), 1});
    for (int x = 0; const char letter : text)
        map.set(x++, 0, letter == '.' ? LabelMap::ignored : letter - '0');
    return map;
}

ImageResult resultOf(std::string_view labelled, std::string_view predicted, int background)
{
    ImageResult result{.detections = detectionsIn(rowOf(predicted), background)};
    for (auto& [label, pixels] : rowOf(labelled).regions())
        result.truths.push_back({Shape::stuff(std::move(pixels)), label});
    return result;
}

Shape filled(const Box& box)
{
    return {box, {Mask(std::vector<Polygon>{box.corners()})}};
}

LogitMap evenLogits(Size input, float ofFirst)
{
    LogitMap map{{input.width / LogitMap::stride, input.height / LogitMap::stride}, 2};
    for (std::int64_t cell = 0; cell < map.grid.pixels(); ++cell)
        map.values.insert(map.values.end(), {ofFirst, 0});
    return map;
}

} // namespace

class LabelMapsTest : public QObject {
    Q_OBJECT

private slots:
    void objectsArePaintedOnBackgroundAndLabelMapsOnNothing()
    {
        Dataset dataset{{{1, "large"}, {2, "small"}}};
        Image image{.size = {10, 1},
                    .annotations = {
                        {2, filled({2, 0, 1, 1})}, {1, filled({1, 0, 4, 1})}, {1, {4, 0, 3, 1}}}};
        QVERIFY(LabelPainter(dataset).labelMapOf(image) == rowOf("20100..222"));
        dataset.classes[0].name = "Background";
        QVERIFY(LabelPainter(dataset).labelMapOf(image) == rowOf("00100..000"));
        image.annotations.push_back({2, Shape::stuff(rowOf("00......0.").regions().at(0))});
        QVERIFY(LabelPainter(dataset).labelMapOf(image) == rowOf("10100...1."));
    }

    void stuffTeachesNoTaskOfObjects()
    {
        const Dataset dataset{{{1, "road"}},
                              {{.size = {2, 1},
                                .split = Split::Train,
                                .labelled = true,
                                .annotations = {{1, Shape::stuff(rowOf("0.").regions().at(0))}}}}};
        QCOMPARE(richestTaskOf(dataset), TaskKind::Semantic);
        for (const TaskKind task : {TaskKind::Boxes, TaskKind::Masks, TaskKind::Oriented})
            QVERIFY(!Task::of(task).isAllowedBy(dataset));
        QVERIFY(groundTruthOf(dataset.images[0], dataset).at(0).crowd);
        QVERIFY(!deleteClass(dataset, 1).images.at(0).after.value().labelled);
    }

    void samplesKeepTheirLabelsOnTheirPixels()
    {
        const Scratch scratch;
        Dataset dataset = shapedDataset(scratch, 4, 0);
        // The second half become label maps.
        for (Image& image : std::span(dataset.images).last(2)) {
            const LabelMap map = LabelPainter(dataset).labelMapOf(image);
            image.annotations.clear();
            for (const Detection& region : detectionsIn(map, 2))
                image.annotations.push_back({region.label + 1, region.shape});
        }
        for (const Settings& settings :
             {Settings{.task = TaskKind::Semantic, .size = 160, .augment = "aerial", .colour = 0},
              Settings{.task = TaskKind::Semantic, .tile = 64, .rotate = 30, .colour = 0}}) {
            const Sampler sampler(dataset, settings);
            ImageCache cache;
            double painted = 0;
            double bright = 0;
            for (int position = 0; position < 16; ++position) {
                const Sample sample = sampler.sampleAt(position, cache);
                QVERIFY(sample.target == sampler.targetAt(position));
                for (int pixel = 0; const LabelMap::Label label : sample.target.labelMap.labels()) {
                    const auto colour = sample.rgb.at<cv::Vec3b>(pixel++);
                    painted += label == 0 || label == 1 ? 1 : 0;
                    bright += (label == 0 || label == 1) && colour[0] + colour[1] + colour[2] > 280
                                  ? 1
                                  : 0;
                }
            }
            QCOMPARE_GT(bright / painted, 0.98);
        }
    }

    void scoresPoolThePixelsOfAllImages()
    {
        const std::vector images{resultOf("000011..", "00011100", 3), resultOf("0011", "0011", 3)};
        const Review review = Task::of(TaskKind::Semantic).review(images, {"a", "b", "absent"}, {});
        QCOMPARE(review.scores.primary(), (5.0 / 6 + 4.0 / 5) / 2);
        QCOMPARE(review.scores.metrics.valueOf("pixel_accuracy"), 0.9);
        QCOMPARE(review.scores.classes.back().metrics.primary(), notMeasured);
        QCOMPARE(review.confusion[0][1], 1U);
        QCOMPARE(review.mistakes.size(), 1U);
        const Mistake& mistake = review.mistakes.front();
        QVERIFY(mistake.score == 1.0 / 6 && mistake.labelled == 0 && mistake.predicted == 1 &&
                mistake.shape.box == Box({3, 0, 1, 1}));
    }

    void theBackgroundCountsOnlyWhereItIsLabelled()
    {
        const auto meanOf = [](const char* labelled) {
            return reviewOfLabelMaps(std::vector{resultOf(labelled, "0001", 1)}, {"a"})
                .scores.primary();
        };
        QCOMPARE(meanOf("0000"), 0.75);
        QCOMPARE(meanOf("0011"), (2.0 / 3 + 0.5) / 2);
    }

    void aBoundaryIsRightWithinThreePixels()
    {
        const auto scoreOf = [](const char* predicted) {
            return reviewOfLabelMaps(std::vector{resultOf("0011111111", predicted, 2)}, {"a", "b"})
                .scores.metrics.valueOf("boundary_f");
        };
        QCOMPARE(scoreOf("0000011111"), 1.0);
        QCOMPARE(scoreOf("0000001111"), 0.0);
        QCOMPARE(scoreOf("0011111100"), 2.0 / 3);
    }

    void tilesThatDisagreeMeetWhereTheirWeightsDo()
    {
        constexpr Size image{112, 112};
        LogitBlender blender(image);
        for (const Box& window : tilesOf(image, 64))
            blender.add(evenLogits({64, 64}, window.x == 0 ? 3 : -1), {64, 64}, window);
        // They overlap from 48 to 64, and 3 (64 - x) = x - 48 at 60.
        const std::vector<Detection> found = blender.finish();
        QCOMPARE(found.size(), 1U);
        QVERIFY(found[0].shape.box == Box({0, 0, 60, 112}) && found[0].shape.area() == 60 * 112);
        QVERIFY(found[0].score > 0.85 && found[0].score < 1 / (1 + std::exp(-3)));
    }
};

QTEST_GUILESS_MAIN(LabelMapsTest)
#include "label_maps_test.moc"
