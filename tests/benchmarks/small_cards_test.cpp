#include "engine/project/project.h"
#include "tests/support/qt_test.h"
#include "tests/support/watched_run.h"

#include <ranges>

using namespace headroom;
using namespace headroom::test;

/// Jobs that have run out of memory in other tools, within what those cards hold.
class SmallCardsTest : public QObject {
    Q_OBJECT

    std::optional<Scratch> m_scratch;

    /// With a few val images only, since a validation's memory does not grow with their number.
    Path projectOf(const char* dataset, std::size_t valImages)
    {
        Path project = m_scratch.emplace() / "project";
        runCli({"import", realData() / dataset, "--project", project});
        const Dataset all = Project::open(project).dataset();
        Words surplus{"set-split", project, "test"};
        for (const Image* image : all.labelledImages(Split::Val) | std::views::drop(valImages))
            surplus.emplace_back(image->file);
        runCli(surplus);
        return project;
    }

    static void verifyTrains(const Path& project, Words settings, const char* card)
    {
        const Json onCard = runCli(Words{"plan", project, "--for-card", card} + settings).json;
        QVERIFY2(onCard["fits"] == true, toText(onCard).c_str());
        settings = settings + Words{"--memory", card, "--device", "cpu", "--steps", "2"};
        WatchedRun run = trainWatched(project, project / "run", settings);
        if (contains(run.errors, "Cannot download")) {
            qInfo("The published weights cannot be had, so it trains from scratch.");
            settings = settings + Words{"--weights", "none"};
            run = trainWatched(project, project / "run", settings);
        }
        QVERIFY2(run.status == 0 && run.json["recoveries"] == 0, run.errors.c_str());
        QCOMPARE(loggedEvents(project / "run", "validation").size(), 1U);

        const Json plan = runCli(Words{"plan", project} + settings).json;
        qInfo("Peak %s, planned %s. Least budget %s on the CPU and %s on a card.",
              formatBytes(run.peak).c_str(), formatBytes(plan["peak_bytes"]).c_str(),
              formatBytes(plan["minimum_bytes"]).c_str(),
              formatBytes(onCard["minimum_bytes"]).c_str());
        QCOMPARE_LE(run.peak, plan["budget_bytes"].get<Bytes>());
    }

private slots:
    void init() { SKIP_WITHOUT_DATA(); }

    void ssdOnAGtx750Ti()
    {
        verifyTrains(projectOf("cards", 8),
                     {"--model", "ssd-mobilenetv1", "--size", "300", "--batch", "24"}, "1.9GiB");
    }

    void yoloWithTilesOnAGtx1050()
    {
        verifyTrains(projectOf("aircraft", 1),
                     {"--model", "yolov3", "--tile", "608", "--batch", "8"}, "2131MB");
    }

    void vggOnAGtx1060()
    {
        verifyTrains(projectOf("bccd", 2),
                     {"--model", "faster-rcnn-vgg16", "--size", "1000", "--batch", "2"}, "6GiB");
    }

    void vggInOneGibibyteIsRefusedForAModelThatTrains()
    {
        const Path project = projectOf("bccd", 2);
        const Words settings{
            "--model", "faster-rcnn-vgg16", "--size", "1000",     "--batch", "2", "--steps",
            "2",       "--memory",          "1GiB",   "--device", "cpu"};
        const Outcome refused = runCli(Words{"plan", project} + settings);
        qInfo("%s", toText(refused.json).c_str());
        QCOMPARE(refused.status, 3);
        VERIFY_CONTAINS(refused.json["message"],
                        "The weights, their gradients and the optimiser's");

        const Json& suggestions = refused.json["suggestions"];
        const auto lighter = std::ranges::find_if(
            suggestions, [](const Json& one) { return one["options"][0] == "--model"; });
        QVERIFY(lighter != suggestions.end());
        const auto options = lighter->at("options").get<std::vector<std::string>>();
        const WatchedRun run = trainWatched(project, project / "run",
                                            settings + Words(options.begin(), options.end()));
        QVERIFY2(run.status == 0, run.errors.c_str());
        QCOMPARE_LE(run.peak, gibibyte);
    }
};

QTEST_GUILESS_MAIN(SmallCardsTest)
#include "small_cards_test.moc"
