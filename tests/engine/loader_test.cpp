#include "engine/imaging/image_file.h"
#include "engine/imaging/resize.h"
#include "engine/loader/augmentation.h"
#include "engine/loader/data_loader.h"
#include "engine/options/option.h"
#include "tests/support/qt_test.h"

#include <opencv2/imgproc.hpp>
#include <rapidcheck/Assertions.h>

#include <atomic>
#include <set>

using namespace headroom;
using namespace headroom::test;

namespace {

bool same(const Sample& a, const Sample& b)
{
    return a.target == b.target && cv::norm(a.rgb, b.rgb) == 0;
}

Sample sampleOf(const Dataset& dataset, const Settings& settings, std::int64_t position = 0)
{
    ImageCache cache;
    return Sampler(dataset, settings).sampleAt(position, cache);
}

/// One black image with one white object, off centre.
Dataset whiteOnBlack(const Scratch& scratch)
{
    cv::Mat rgb = cv::Mat::zeros(90, 120, CV_8UC3);
    rgb(cv::Rect(15, 20, 40, 50)) = cv::Scalar::all(255);
    writeImage(scratch / "a.png", rgb);
    return {{{4, "white"}},
            {{1, scratch / "a.png", sizeOf(rgb), Split::Train, true, {{4, {15, 20, 40, 50}}}}}};
}

/// The pixels that lie in any box of the target, after growing each by `margin`.
cv::Mat maskOf(const Sample& sample, double margin)
{
    std::vector<Box> boxes = sample.target.ignored;
    for (const TargetObject& object : sample.target.objects)
        boxes.push_back(object.shape.box);
    cv::Mat mask = cv::Mat::zeros(sample.rgb.size(), CV_8U);
    for (const Box& box : boxes) {
        const cv::Rect grown = cv::Rect2d(box.x - margin, box.y - margin, box.width + 2 * margin,
                                          box.height + 2 * margin);
        if (const cv::Rect visible = grown & cv::Rect({}, mask.size()); !visible.empty())
            mask(visible) = 255;
    }
    return mask;
}

} // namespace

class LoaderTest : public QObject {
    Q_OBJECT

private slots:
    void boxesFollowTheirPixels()
    {
        const Scratch scratch;
        const Dataset dataset = whiteOnBlack(scratch);
        QVERIFY(holdsForAllSeeds([&](int seed) {
            const Settings settings{.size = 160,
                                    .tile = seed % 4 == 1 ? 64 : 0,
                                    .seed = seed,
                                    .scale = 1,
                                    .crop = seed % 4 != 0,
                                    .colour = 0};
            const Sample sample = sampleOf(dataset, settings);
            RC_ASSERT(Sampler(dataset, settings).targetAt(0) == sample.target);
            cv::Mat white;
            cv::inRange(sample.rgb, cv::Scalar::all(160), cv::Scalar::all(255), white);
            RC_ASSERT(cv::countNonZero(white & ~maskOf(sample, 1.5)) == 0);
            RC_ASSERT(cv::countNonZero(maskOf(sample, -1.5) & ~white) == 0);
            RC_ASSERT(settings.crop || !sample.target.objects.empty());
        }));
    }

    void largeImagesAreReadShrunkAndKeepTheirPlace_data()
    {
        QTest::addColumn<int>("width");
        QTest::newRow("even.jpg") << 1600;
        QTest::newRow("halvable.jpg") << 1602;
        QTest::newRow("odd.jpg") << 1601;
        QTest::newRow("even.png") << 1600;
    }

    void largeImagesAreReadShrunkAndKeepTheirPlace()
    {
        QFETCH(const int, width);
        const Scratch scratch;
        const Path file = scratch / QTest::currentDataTag();
        cv::Mat rgb = cv::Mat::zeros(1200, width, CV_8UC3);
        rgb(cv::Rect(1100, 700, 403, 301)) = cv::Scalar::all(255);
        writeImage(file, rgb);
        const Dataset dataset{
            {{1, "white"}},
            {{1, file, sizeOf(rgb), Split::Train, true, {{1, {1100, 700, 403, 301}}}}}};
        const Sampler sampler(dataset, {.size = 128, .crop = false, .colour = 0, .mosaic = 0});
        ImageCache cache;
        cache.setLimit(gibibyte);
        for (int position = 0; position < 8; ++position) {
            const Sample sample = sampler.sampleAt(position, cache);
            cv::Mat object;
            cv::extractChannel(sample.rgb, object, 0);
            const cv::Moments moments = cv::moments(object & maskOf(sample, 2));
            const Box box = sample.target.objects.at(0).shape.box;
            QCOMPARE_LT(std::abs(moments.m10 / moments.m00 + 0.5 - box.x - box.width / 2), 0.1);
            QCOMPARE_LT(std::abs(moments.m01 / moments.m00 + 0.5 - box.y - box.height / 2), 0.1);
        }
        QCOMPARE(cache.size(), 3 * 200 * 150);

        Image stale = dataset.images[0];
        stale.size.width += 8;
        VERIFY_CONTAINS(errorOf([&] { cache.read(stale, {}, {200, 150}); }).value().cause(),
                        "was added at");
    }

    void theCacheHoldsImagesAtTrainingSizeAndChangesNoSample()
    {
        const Scratch scratch;
        const Dataset dataset = smallDataset(scratch, 3, 0);
        const Size whole = dataset.images[0].size;
        // Less than twice what a sample can show, so that no halving would do.
        const Settings settings{.size = whole.longestSide() / 2, .scale = 0.25};
        const Sampler sampler(dataset, settings);
        ImageCache cache;
        cache.setLimit(gibibyte);
        for (int position = 0; position < 9; ++position)
            QVERIFY(same(sampler.sampleAt(position, cache), sampleOf(dataset, settings, position)));
        QCOMPARE(cache.size(), Bytes{3} * 3 * scaled(whole, 0.625).pixels());

        const InputImage frame = cache.readInput(dataset.images[0], {}, settings.view());
        const cv::Mat expected =
            resizedExactly(readImage(dataset.images[0].file), scaled(whole, 0.5));
        QVERIFY(frame.source == whole && cv::norm(frame.rgb, expected) == 0);
    }

    void withoutAugmentationASampleIsWhatPredictionSees()
    {
        const Scratch scratch;
        const Dataset dataset = whiteOnBlack(scratch);
        const Settings plain{
            .size = 60, .flip = 0, .scale = 0, .crop = false, .colour = 0, .mosaic = 0};
        const Sample expected{padded(resized(readImage(scratch / "a.png"), {60, 45}), {64, 64}),
                              {{{{7.5, 10, 20, 25}, 0}}}};
        const auto staysPlain = [&](const Settings& settings) {
            return std::ranges::all_of(std::array{0, 1, 2, 3, 4, 5, 6, 7}, [&](int at) {
                Sample sample = sampleOf(dataset, settings, at);
                sample.target.noiseKey = expected.target.noiseKey;
                return same(sample, expected);
            });
        };
        QVERIFY(staysPlain(plain));
        for (const char* amount : {"flip", "scale", "colour", "mosaic"})
            QVERIFY2(!staysPlain(withOverrides(plain, {{amount, "0.8"}})), amount);
    }

    void sliversAndCrowdsAreIgnoredRegions()
    {
        const Image image{.size = {100, 100},
                          .annotations = {{1, {0, 0, 22, 10}},
                                          {1, {10, 0, 20, 10}},
                                          {1, {50, 50, 9, 9}, true},
                                          {1, {0, 0, 5, 5}}}};
        Target target;
        const Dataset dataset{{{1, "a"}}};
        LabelPlacer(dataset, TaskKind::Boxes)
            .place(image, {{0, 0, 64, 64}, {0, 0, 100, 100}, {100, 100}, {-20, 0}}, target);
        QCOMPARE(target, Target({{{0, 0, 10, 10}, 0}}, {{0, 0, 2, 10}, {30, 50, 9, 9}}));
    }

    void eachEpochShowsEveryTrainImageOnceInANewOrder()
    {
        const Scratch scratch;
        Dataset dataset = smallDataset(scratch, 9, 2);
        dataset.images[0].labelled = false;
        const Sampler sampler(dataset, {});
        std::array<std::vector<ImageId>, 2> epochs;
        for (std::size_t at = 0; at < 16; ++at)
            epochs.at(at / 8).push_back(sampler.imageAt(static_cast<std::int64_t>(at)).id);
        QVERIFY(epochs[0] != epochs[1]);
        for (const std::vector<ImageId>& ids : epochs)
            QVERIFY(std::ranges::is_permutation(ids, std::array{2, 3, 4, 5, 6, 7, 8, 9}));
    }

    void threadsAndResumesGiveTheSameSamples()
    {
        const Scratch scratch;
        const Dataset dataset = smallDataset(scratch, 5, 0);
        DataLoader feed(dataset, {.size = 64}, {});
        feed.configure(4, 6, gibibyte);
        for (const int position : {7, 8, 9, 10, 11, 7, 8, 0, 1})
            QVERIFY(same(feed.take(position), sampleOf(dataset, {.size = 64}, position)));
        QVERIFY(!same(feed.take(0), sampleOf(dataset, {.size = 64, .seed = 1})));
    }

    void prefetchingIsBoundedAndFailsInOrder()
    {
        std::atomic<std::int64_t> made = 0;
        {
            Prefetcher<Sample> loader(
                [&](std::int64_t at) {
                    ++made;
                    return at == 2 ? throw badInput("third") : Sample();
                },
                0, 3, 4);
            loader.take();
            loader.take();
            VERIFY_REFUSED("Third", loader.take());
        }
        QCOMPARE_LE(made.load(), 3 + 4);
    }

    void prefetchingEndsWhereItIsTold()
    {
        for (const int depth : {0, 8}) {
            std::atomic<int> made = 0;
            {
                Prefetcher<std::int64_t> squares(
                    [&](std::int64_t at) {
                        ++made;
                        return at * at;
                    },
                    2, 3, depth, 4);
                QCOMPARE(squares.take(), 4);
                QCOMPARE(squares.take(), 9);
            }
            QCOMPARE(made.load(), 2);
        }
    }

    void anImageThatChangedSizeIsRefused()
    {
        const Scratch scratch;
        const Dataset dataset = whiteOnBlack(scratch);
        scratch.writeImage("a.png", {60, 45});
        const Sample sample = sampleOf(dataset, {});
        VERIFY_CONTAINS(sample.lost.at(0).message, "this image is 60x45 now");
        QVERIFY(sample.target.objects.empty());
    }

    void multiScaleStepsShrinkWithTheirLabels()
    {
        const Scratch scratch;
        const Dataset dataset = smallDataset(scratch, 2, 0);
        QCOMPARE(Sampler(dataset, {}).canvases().size(), 1U);
        QCOMPARE(Sampler(dataset, {.model = "yolov3", .tile = 96}).canvases().size(), 1U);

        const Sampler sampler(dataset, {.model = "yolov3"});
        std::set<int> widths;
        for (int step = 0; step < 40; ++step)
            widths.insert(sampler.canvasOfStep(step).width);
        QCOMPARE(widths, std::set({352, 448, 544, 640}));
        QVERIFY(sampler.targetAt(0).noiseKey != sampler.targetAt(1).noiseKey);

        const Sample whole{cv::Mat::zeros(64, 128, CV_8UC3), {{{{8, 8, 40, 16}}}, {{0, 0, 4, 4}}}};
        const Sample half = resized(whole, {64, 32});
        QCOMPARE(sizeOf(half.rgb), Size(64, 32));
        QVERIFY(half.target == Target({{{4, 4, 20, 8}}}, {{0, 0, 2, 2}}));
    }

    void theRateWarmsUpThenFalls()
    {
        const Schedule schedule({.epochs = 10, .batch = 8, .warmup = 0.1}, 100, {});
        QCOMPARE(schedule.totalSteps(), 125);
        QCOMPARE_LT(schedule.rateFactor(8), 0.1);
        QCOMPARE_GT(schedule.rateFactor(100), 0.97);
        QCOMPARE(schedule.rateFactor(500), 0.51);
        QCOMPARE(schedule.rateFactor(1000), 0.02);
        QCOMPARE(Schedule({.epochs = 1, .batch = 8}, 9, {}).totalSteps(), 2);
        QCOMPARE(Schedule({.steps = 7}, 9, {}).totalSteps(), 7);
    }

    void aChangeOfBatchKeepsTheLengthAndThePlace()
    {
        // Ten steps of eight have been made.
        const Schedule byEpochs({.epochs = 2, .batch = 20}, 100, {10, 80});
        QVERIFY(byEpochs.totalSteps() == 16 && byEpochs.progress(80) == 0.4);
        const Schedule bySteps({.steps = 40, .batch = 20}, 100, {10, 80});
        QVERIFY(bySteps.totalSteps() == 40 && bySteps.progress(80) == 0.25);
    }
};

QTEST_GUILESS_MAIN(LoaderTest)
#include "loader_test.moc"
