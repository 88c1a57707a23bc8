#include "engine/core/stopwatch.h"
#include "engine/imaging/sample_images.h"
#include "engine/loader/sampler.h"
#include "engine/postprocessing/nms.h"
#include "tests/benchmarks/yardstick.h"
#include "tests/support/candidates.h"
#include "tests/support/cli.h"
#include "tests/support/qt_test.h"

#include <opencv2/core.hpp>

#include <ctime>
#include <format>
#include <iostream>

using namespace headroom;
using namespace headroom::test;

namespace {

/// Of all this process's threads, so that other programs hardly disturb it. The least of five.
double cpuSecondsOf(const std::function<void()>& work)
{
    double least = HUGE_VAL;
    for (int round = 0; round < 5; ++round) {
        const std::clock_t start = std::clock();
        work();
        least = std::min(least, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
    }
    return least;
}

/// With a sensor's noise, without which a PNG decodes unusually fast.
Dataset largePngs(const Scratch& scratch)
{
    Dataset dataset{sampleClasses()};
    for (int index = 0; index < 8; ++index) {
        const Image image{
            index + 1, scratch / std::format("{}.png", index), {1600, 1200}, Split::Train, true};
        cv::Mat noise(image.size.height, image.size.width, CV_8UC3);
        cv::randu(noise, 0, 8);
        writeImage(image.file, resized(drawSampleScene(index).rgb, image.size) + noise);
        dataset.images.push_back(image);
    }
    return dataset;
}

} // namespace

/// What the host does beside a network's passes, and a card would have to wait for.
class OverheadsTest : public QObject {
    Q_OBJECT

private slots:
    void suppressionIsQuick_data()
    {
        QTest::addColumn<CandidateScene>("scene");
        QTest::newRow("100 objects") << CandidateScene{};
        QTest::newRow("15 objects") << CandidateScene{.objects = 15, .scatter = 0.5};
        QTest::newRow("one large object")
            << CandidateScene{.objects = 1, .largestObject = {500, 500}, .scatter = 1};
        QTest::newRow("lines of text")
            << CandidateScene{.objects = 40, .largestObject = {600, 20}, .scatter = 0.5};
        QTest::newRow("80 classes") << CandidateScene{.classes = 80};
    }

    void suppressionIsQuick()
    {
        QFETCH(const CandidateScene, scene);
        Random random{1};
        const std::vector<Detection> ranked = scene.draw(random);
        std::size_t survivors = 0;
        const double seconds =
            cpuSecondsOf([&] { survivors = nmsWithBoxVoting(ranked, {0.6, 0, 1000}).size(); });
        std::cout << std::format("{:.1f} ms\n", 1000 * seconds) << std::flush;
        QCOMPARE(survivors, 1000U);
        QCOMPARE_LT(inSorts(seconds), 0.07);
    }

    void proposalsAreThinnedQuickly()
    {
        Random random{1};
        const std::vector<Detection> ranked =
            CandidateScene{9000, 3000, 5, {300, 300}}.draw(random);
        std::size_t survivors = 0;
        const double seconds =
            cpuSecondsOf([&] { survivors = nms(ranked, {0.7, 0, 2000}).size(); });
        std::cout << std::format("{:.1f} ms\n", 1000 * seconds) << std::flush;
        QCOMPARE(survivors, 2000U);
        QCOMPARE_LT(inSorts(seconds), 0.07);
    }

    void cachedPngsLoadTenTimesAsFast()
    {
        const Scratch scratch;
        const Dataset dataset = largePngs(scratch);
        cv::setNumThreads(0); // As in the worker.
        const Sampler sampler(dataset, {});
        ImageCache cache;
        const auto samplesPerSecond = [&] {
            constexpr int samples = 8;
            return samples / cpuSecondsOf([&] {
                       for (int position = 0; position < samples; ++position)
                           sampler.sampleAt(position, cache);
                   });
        };
        const double uncached = samplesPerSecond();
        cache.setLimit(gibibyte);
        const double cached = samplesPerSecond();
        std::cout << std::format("{:.0f} samples/s a thread, and {:.0f} with the cache\n", uncached,
                                 cached)
                  << std::flush;
        QCOMPARE_GT(cached, 10 * uncached);
    }

    void validationAndSavingTakeUnder15Percent_data()
    {
        // Sizes at which an epoch of 64 images takes two CPU cores about two seconds.
        QTest::addColumn<Words>("settings");
        QTest::newRow("fcos-nano") << Words{"--model", "fcos-nano", "--size", "256"};
        QTest::newRow("fcos-resnet18") << Words{"--weights", "none", "--size", "96"};
    }

    void validationAndSavingTakeUnder15Percent()
    {
        QFETCH(const Words, settings);
        constexpr int epochs = 12;
        const Scratch scratch;
        const Path run = scratch / "run";
        Cli program(Words{"train", smallProject(scratch, 64, 16), "--run", run, "--epochs",
                          std::to_string(epochs)} +
                    settings);
        QVERIFY(program.waitUntil([&] { return !loggedEvents(run, "start").empty(); }));
        const Stopwatch stopwatch;
        QCOMPARE(program.finish().status, 0);
        const double seconds = stopwatch.seconds();

        double inSteps = 0;
        for (const Json& step : loggedEvents(run, "step"))
            inSteps += step["seconds"].get<double>();
        const double share = 1 - inSteps / seconds;
        std::cout << std::format("epochs of {:.1f} s, and {:.1f}% of the run outside its steps\n",
                                 inSteps / epochs, 100 * share)
                  << std::flush;
        QCOMPARE_LT(share, 0.15);
    }
};

QTEST_GUILESS_MAIN(OverheadsTest)
#include "overheads_test.moc"
