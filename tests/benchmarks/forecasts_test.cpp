#include "engine/core/random.h"
#include "engine/core/stopwatch.h"
#include "engine/project/project.h"
#include "tests/support/qt_test.h"
#include "tests/support/watched_run.h"

#include <format>
#include <iostream>

using namespace headroom;
using namespace headroom::test;

namespace {

/// Ten photo-sized images, of which every batch is the worst: with `crowd`, each holds that many
/// boxes and so does each quarter of a mosaic.
Path projectWith(const Scratch& scratch, const std::string& name, Size size, int crowded, int crowd)
{
    Random random{1};
    Dataset dataset{{{1, "a"}, {2, "b"}, {3, "c"}}};
    for (int index = 0; index < 10; ++index) {
        Image& image = dataset.images.emplace_back(
            Image{.file = scratch.writeImage(std::format("{}-images/{}.jpg", name, index), size),
                  .size = size,
                  .split = index < 8 ? Split::Train : Split::Val,
                  .labelled = true});
        for (int box = 0; box < (index < crowded ? crowd : 12); ++box)
            image.annotations.push_back({1 + box % 3,
                                         {random.uniform(0, size.width - 60),
                                          random.uniform(0, size.height - 60), 60, 40}});
    }
    Project::openOrCreate(scratch / name).add(std::move(dataset));
    return scratch / name;
}

double ratio(const Json& bytes, Bytes other)
{
    return bytes.get<double>() / static_cast<double>(other);
}

} // namespace

/// Forecasts against the resident size that the system reports. Each run ends with a validation
/// and a save, and none has enough images to fill its budget with a cache.
class ForecastsTest : public QObject {
    Q_OBJECT

    Scratch m_scratch;
    Path m_plain = projectWith(m_scratch, "plain", {1024, 1024}, 0, 0);
    Path m_crowded = projectWith(m_scratch, "crowded", {1280, 960}, 8, 400);
    Words m_common{"--device", "cpu", "--steps", "2"};

    WatchedRun train(const Path& project, const Words& settings) const
    {
        fs::remove_all(m_scratch / "run");
        return trainWatched(project, m_scratch / "run", m_common + settings);
    }

    /// The relative error of the forecast, at a budget that lies `place` of the way from the least
    /// to what the fastest plan takes.
    void measure(const Path& project, const Words& settings, double place,
                 std::vector<double>& errors) const
    {
        const Words plan = Words{"plan", project} + m_common + settings;
        const Json roomy = runCli(plan).json;
        const auto least = roomy.at("minimum_bytes").get<double>();
        const Bytes budget = std::llround(
            std::lerp(least, std::max(least, roomy["peak_bytes"].get<double>()), place));
        const WatchedRun run = train(project, settings + Words{"--memory", std::to_string(budget)});
        QVERIFY2(run.status == 0 && run.json["recoveries"] == 0, run.errors.c_str());

        errors.push_back(std::abs(ratio(run.json["predicted_peak_bytes"], run.peak) - 1));
        const Json start = loggedEvents(m_scratch / "run", "start").at(0);
        std::cout << std::format(
            "  budget {:>9}, micro-batch {:2}{:12} measured {:>9}, forecast {:+.1f}%\n",
            formatBytes(budget), start["micro_batch"].get<int>(),
            start["recompute"] == true ? " recomputing" : "", formatBytes(run.peak),
            100 * (ratio(run.json["predicted_peak_bytes"], run.peak) - 1));
        QCOMPARE_LE(run.peak, budget);
        if (place == 0) {
            // The refusal is the planner's word, and the measured peak shows that it is right.
            QCOMPARE(train(project, settings + Words{"--memory", std::to_string(budget / 10 * 9)})
                         .status,
                     3);
            QCOMPARE_GT(run.peak, budget / 10 * 9);
        }
    }

private slots:
    void initTestCase()
    {
        const WatchedRun outcome = train(m_plain, {"--model", "fcos-resnet18", "--size", "64"});
        if (contains(outcome.errors, "Cannot download"))
            QSKIP(outcome.errors.c_str());
    }

    void thirtySixMixes()
    {
        const std::vector<std::array<const char*, 4>> mixes{
            {"fcos-nano", "auto", "160", "8"},      {"fcos-nano", "auto", "416", "16"},
            {"fcos-nano", "auto", "1024", "3"},     {"fcos-nano", "auto", "640", "7"},
            {"fcos-resnet18", "auto", "224", "32"}, {"fcos-resnet18", "auto", "320", "8"},
            {"fcos-resnet18", "auto", "640", "4"},  {"fcos-resnet18", "auto", "1280", "2"},
            {"fcos-resnet18", "none", "512", "5"},  {"fcos-resnet50", "auto", "256", "8"},
            {"fcos-resnet50", "auto", "640", "2"},  {"fcos-resnet50", "none", "384", "4"}};
        std::vector<double> errors;
        for (bool crowded = false; const auto& [model, weights, size, batch] : mixes) {
            std::cout << std::format("{}, weights {}, size {}, batch {}{}\n", model, weights, size,
                                     batch, crowded ? ", crowded" : "");
            for (const double place : {0.0, 0.5, 8.0})
                measure(crowded ? m_crowded : m_plain,
                        {"--model", model, "--weights", weights, "--size", size, "--batch", batch},
                        place, errors);
            crowded = !crowded;
        }
        std::ranges::sort(errors);
        QCOMPARE(errors.size(), 36U);
        std::cout << std::format("median error {:.1f}%, worst {:.1f}%\n", 100 * errors[18],
                                 100 * errors.back());
        QCOMPARE_LE(errors[18], 0.03);
        QCOMPARE_LE(errors.back(), 0.08);
    }

    void aCrowdAddsLittleToResNet18InOneGibibyte()
    {
        // Without augmentation, all 2,000 boxes reach the loss.
        const Words settings{"--model",  "fcos-resnet18", "--size", "640", "--batch",  "16",
                             "--memory", "1GiB",          "--crop", "off", "--mosaic", "0"};
        const WatchedRun plain = train(m_plain, settings);
        const WatchedRun crowded =
            train(projectWith(m_scratch, "one-crowd", {1024, 1024}, 1, 2000), settings);
        std::cout << std::format("{}, and {} with 2,000 boxes in one image\n",
                                 formatBytes(plain.peak), formatBytes(crowded.peak));
        QVERIFY(plain.status == 0 && crowded.status == 0 &&
                std::max(plain.peak, crowded.peak) <= gibibyte);
        QCOMPARE_LT(ratio(crowded.peak, plain.peak), 1.1);
    }

    void memoryIsFlatFromStep100ToStep2000()
    {
        QCOMPARE(runCli({"sample", "--project", m_scratch / "sample"}).status, 0);
        Cli program({"train", m_scratch / "sample", "--run", m_scratch / "long", "--model",
                     "fcos-nano", "--size", "128", "--batch", "4", "--steps", "2000", "--device",
                     "cpu"});
        std::vector<Bytes> sizes;
        while (program.isRunningAfter(std::chrono::milliseconds(500))) {
            const std::size_t step = loggedEvents(m_scratch / "long", "step").size();
            if (const Bytes size = residentBytesOf(workerOf(m_scratch / "long"));
                step >= 100 && step < 2000)
                sizes.push_back(size);
        }
        QVERIFY(program.finish().json["steps"] == 2000 && sizes.size() > 20);
        const auto [least, most] = std::ranges::minmax(sizes);
        std::cout << std::format("{} readings from {} to {} bytes\n", sizes.size(), least, most);
        QCOMPARE_LT(ratio(most, least), 1.02);
    }

    void planningIsQuick()
    {
        const auto secondsOf = [&](const Words& settings) {
            const Stopwatch stopwatch;
            const Outcome outcome =
                runCli(Words{"plan", m_plain, "--model", "fcos-resnet18"} + settings,
                       {{"HEADROOM_CACHE", pathToQString(m_scratch / "cache")}});
            return outcome.json.contains("fits") ? stopwatch.seconds() : 1e9;
        };
        const double first = secondsOf({});
        std::vector<double> later;
        for (int turn = 1; turn <= 9; ++turn)
            later.push_back(secondsOf({"--batch", std::to_string(4 * turn), "--size",
                                       std::to_string(160 * turn), "--memory", "600MiB"}));
        std::ranges::sort(later);
        std::cout << std::format("the first plan {:.1f} s, later ones {:.0f} ms (at most {:.0f})\n",
                                 first, 1000 * later[4], 1000 * later.back());
        QVERIFY(first < 15 && later[4] < 0.05);
    }
};

QTEST_GUILESS_MAIN(ForecastsTest)
#include "forecasts_test.moc"
