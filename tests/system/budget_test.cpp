#include "engine/geometry/rasterising.h"
#include "engine/project/project.h"
#include "engine/system/files.h"
#include "tests/support/qt_test.h"
#include "tests/support/scenes.h"
#include "tests/support/watched_run.h"

#include <opencv2/core.hpp>

using namespace headroom;
using namespace headroom::test;

/// Plans, and the runs that keep to them. tests/benchmarks has the long versions.
class BudgetTest : public QObject {
    Q_OBJECT

    Scratch m_scratch;
    Path m_project = importScenes(m_scratch);
    Words m_settings{"--model", "fcos-nano", "--size", "448",      "--batch",
                     "4",       "--steps",   "2",      "--device", "cpu"};
    Json m_roomy;

    Outcome plan(const Words& more, const QMap<QString, QString>& environment = {}) const
    {
        return runCli(Words{"plan", m_project} + m_settings + more, environment);
    }

    Words shareOfMinimum(double share) const
    {
        return {"--memory",
                std::to_string(std::llround(share * m_roomy["minimum_bytes"].get<double>()))};
    }

private slots:
    void initTestCase()
    {
        const Outcome outcome = plan({});
        QVERIFY2(outcome.status == 0, outcome.errors.c_str());
        m_roomy = outcome.json;
    }

    void thousandsOfMasksAddLittleToThePeak()
    {
        const auto peakWith = [](int masks) {
            const Scratch scratch;
            Image image{.id = 1,
                        .file = scratch.writeImage("a.png", {640, 640}),
                        .size = {640, 640},
                        .split = Split::Train,
                        .labelled = true};
            for (int index = 0; index < masks; ++index) {
                const auto [row, column] = std::div(index, 45);
                const Box box{14.0 * column, 14.0 * row, 12, 12};
                image.annotations.push_back(
                    {1,
                     {box,
                      {Mask(rasterised(Mask(std::vector<Polygon>{box.corners()}), image.size))}}});
            }
            numberObjects(image.annotations);
            Project::openOrCreate(scratch / "project").add({{{1, "cell"}}, {image}});
            const WatchedRun run = trainWatched(
                scratch / "project", scratch / "run",
                {"--model", "fcos-nano", "--task", "masks", "--fine-level", "off", "--batch", "2",
                 "--micro-batch", "2", "--steps", "2", "--device", "cpu"});
            qInfo("%d masks: %s", masks, formatBytes(run.peak).c_str());
            return run.status == 0 ? static_cast<double>(run.peak) : std::nan("");
        };
        QCOMPARE_LT(peakWith(2000) / peakWith(5), 1.1);
    }

    void aPlansPartsAddUpToItsPeak()
    {
        Bytes sum = 0;
        for (const char* part : {"runtime", "weights", "gradients", "optimiser", "activations",
                                 "loss", "workspace", "loader"}) {
            QVERIFY2(m_roomy["parts"].at(part) > 0 || part == std::string_view("workspace"), part);
            sum += m_roomy["parts"][part].get<Bytes>();
        }
        QCOMPARE(m_roomy["peak_bytes"], sum);
        QVERIFY(m_roomy["fits"] == true && m_roomy["micro_batch"] == 4 &&
                m_roomy["recompute"] == false);
        QVERIFY(m_roomy["minimum_bytes"] < sum && m_roomy["budget_bytes"] > sum &&
                m_roomy["seconds"] > 0);
    }

    void laterPlansStartNoWorker()
    {
        // The dynamic loader leaves a file for each process.
        const auto processesFor = [this](const Words& flags) {
            const Scratch logs;
            const int status = plan(flags, {{"LD_DEBUG", "statistics"},
                                            {"LD_DEBUG_OUTPUT", pathToQString(logs / "log")}})
                                   .status;
            return status == 0 ? std::distance(fs::directory_iterator(logs.path()), {}) : 0;
        };
        QCOMPARE(processesFor({"--batch", "64", "--size", "999", "--memory", "2GB"}), 1);
        QCOMPARE_GT(processesFor({"--threads", "7"}), 1);
    }

    void runsKeepToTheirPlans_data()
    {
        QTest::addColumn<Words>("more");
        QTest::newRow("roomy") << Words{"--memory", "4GiB"};
        QTest::newRow("least") << shareOfMinimum(1);
        QTest::newRow("two replicas") << Words{"--device", "cpu,cpu"};
        QTest::newRow("tiles") << Words{"--tile", "64"};
    }

    void runsKeepToTheirPlans()
    {
        QFETCH(const Words, more);
        const Json planned = plan(more).json;
        const WatchedRun run =
            trainWatched(m_project, m_scratch / QTest::currentDataTag(), m_settings + more);
        QVERIFY2(run.status == 0 && run.json["recoveries"] == 0, run.errors.c_str());
        QCOMPARE(run.json["predicted_peak_bytes"], planned["peak_bytes"]);
        QCOMPARE_LE(run.peak, planned["budget_bytes"].get<Bytes>());
        QCOMPARE_LT(
            std::abs(planned["peak_bytes"].get<double>() / static_cast<double>(run.peak) - 1),
            0.08);
    }

    void theDetectionsOfThousandsOfTilesAreCounted()
    {
        const Scratch scratch;
        writeLabelled(scratch, "set/train/a", smallScene(0));
        writeLabelled(scratch, "set/val/b",
                      {cv::repeat(smallScene(1).rgb, 24, 18), smallScene(1).annotations}, ".jpg");
        runCli({"import", scratch / "set", "--project", scratch / "p"});
        const Words settings{"--model", "fcos-nano", "--tile", "64",       "--batch",
                             "1",       "--steps",   "1",      "--device", "cpu"};
        const auto least =
            runCli(Words{"plan", scratch / "p"} + settings).json.at("minimum_bytes").get<Bytes>();
        const WatchedRun run = trainWatched(scratch / "p", scratch / "run",
                                            settings + Words{"--memory", std::to_string(least)});
        QVERIFY2(run.status == 0, run.errors.c_str());
        QCOMPARE_LE(run.peak, least);
    }

    void whatDoesNotFitIsRefusedWithWaysThatDo()
    {
        const Outcome refused = runCli(Words{"train", m_project, "--run", m_scratch / "refused"} +
                                       m_settings + shareOfMinimum(0.9));
        QVERIFY(refused.status == 3 && !fs::exists(m_scratch / "refused"));
        VERIFY_CONTAINS(refused.errors, "does not fit");

        const Outcome planned = plan(shareOfMinimum(0.9));
        QVERIFY(planned.status == 3 && planned.json["fits"] == false &&
                !planned.json["suggestions"].empty());
        for (const Json& suggestion : planned.json["suggestions"]) {
            const auto options = suggestion["options"].get<std::vector<std::string>>();
            QCOMPARE(plan(shareOfMinimum(0.9) + Words(options.begin(), options.end()))
                         .json["peak_bytes"],
                     suggestion["peak_bytes"]);
        }
    }

    void aCardThatIsNotThereGetsAnEstimate()
    {
        const Json estimate = plan({"--for-card", "2GiB"}).json;
        QVERIFY(estimate["fits"] == true && estimate["estimate"] == true &&
                estimate["budget_bytes"] < 2 * gibibyte);
        QCOMPARE(estimate["parts"]["runtime"], 500 * mebibyte);
        VERIFY_CONTAINS(estimate["message"], "An estimate");
        QCOMPARE(plan({"--for-card", "512MiB"}).status, 3);
        QCOMPARE(plan({"--for-card", "big"}).status, 2);
        QCOMPARE(plan({"--device", "cuda:63"}).status, 2);
    }
};

QTEST_GUILESS_MAIN(BudgetTest)
#include "budget_test.moc"
