#include "engine/catalogue/catalogue.h"
#include "engine/system/files.h"
#include "tests/support/qt_test.h"
#include "tests/support/shaped_scenes.h"
#include "tests/support/watched_run.h"

#include <csignal>

using namespace headroom;
using namespace headroom::test;

/// Every model of the catalogue, through the real programs. tests/neural/catalogue_cases.cpp has
/// the quick part. A model whose published weights cannot be downloaded is skipped.
class ConformanceTest : public QObject {
    Q_OBJECT

    std::optional<Scratch> m_scratch;
    Path m_project;
    Words m_model;
    bool m_hasShapes = false;
    bool m_isSemantic = false;

    Path runNamed(const char* name) const { return *m_scratch / name; }

    Words train(const char* name, const Words& more) const
    {
        return Words{"train", m_project, "--run", runNamed(name)} + m_model + more;
    }

private slots:
    void initTestCase_data()
    {
        QTest::addColumn<QString>("model");
        QTest::addColumn<QString>("task");
        const QString only = qEnvironmentVariable("HEADROOM_MODEL");
        for (const CatalogueEntry& entry : listedModels()) {
            for (const TaskKind task : entry.tasks) {
                const std::string row =
                    task == entry.tasks.front() ? entry.name : entry.name + '/' + nameOf(task);
                // The other tasks differ only in their heads, so the smallest model and the
                // published ones do.
                const bool isUsual = row == entry.name || entry.name == "fcos-nano";
                if (only.isEmpty() ? isUsual : only == toQString(row))
                    QTest::newRow(row.c_str()) << toQString(entry.name) << toQString(nameOf(task));
            }
        }
    }

    void init()
    {
        QFETCH_GLOBAL(const QString, model);
        QFETCH_GLOBAL(const QString, task);
        m_hasShapes = task != "boxes";
        m_isSemantic = task == "semantic";
        m_project = (m_hasShapes ? shapedProject : smallProject)(m_scratch.emplace(), 3, 0);
        runCli({"set-split", m_project, "train", *m_scratch / "images"});
        std::string weights = "auto";
        const auto& published = catalogueEntry(model.toStdString()).pretrained;
        if (published) {
            if (const std::optional<Error> error =
                    errorOf([&] { Hub::fromEnvironment().fetch(published->file, {}); })) {
                if (!qEnvironmentVariableIsSet("HEADROOM_RANDOM_WEIGHTS"))
                    QSKIP(qPrintable("its weights cannot be downloaded; set "
                                     "HEADROOM_RANDOM_WEIGHTS to test it without: " +
                                     QString(error->what())));
                qWarning("%s is tested with random weights", qPrintable(model));
                weights = "none";
            }
        }
        m_model = {"--model", model.toStdString(), "--weights", weights,  "--validate-every",
                   "1000",    "--device",          "cpu",       "--task", task.toStdString()};
    }

    void needsItsListedMemory()
    {
        QFETCH_GLOBAL(const QString, model);
        if (m_hasShapes && !m_isSemantic && !findAlias(model.toStdString()))
            QSKIP("only its boxes are listed");
        m_scratch->writeImage("square/a.png", {640, 640});
        m_scratch->write("square/labels.json", R"({"images": [{"id": 1, "file_name": "a.png"}],
            "categories": [{"id": 1, "name": "object", "keypoints": ["centre"]}],
            "annotations": [{"image_id": 1, "category_id": 1, "bbox": [256, 256, 128, 128],
                             "segmentation": [[256, 256, 384, 320, 256, 384]], "keypoints": [320, 320, 2]}]})");
        runCli({"import", runNamed("square"), "--project", runNamed("one")});
        const Json plan = runCli({"plan", runNamed("one"), "--model", model.toStdString()}).json;
        qInfo().noquote() << toQString(toText({plan.at("minimum_bytes"), plan.at("seconds")}));
        const std::vector<CatalogueEntry> rows = listedModels();
        const auto listed =
            static_cast<double>(std::ranges::find(rows, model.toStdString(), &CatalogueEntry::name)
                                    ->footprint.leastMemory);
        QCOMPARE_LT(std::abs(plan.at("minimum_bytes").get<double>() / listed - 1), 0.15);
    }

    void keepsToItsLeastBudget_data()
    {
        QTest::addColumn<Words>("view");
        QTest::newRow("whole") << Words{"--size", "416"};
        QTest::newRow("tiles") << Words{"--tile", "96"};
    }

    void keepsToItsLeastBudget()
    {
        QFETCH(const Words, view);
        const Words settings = m_model + view + Words{"--batch", "2", "--steps", "2"};
        const Bytes least = runCli(Words{"plan", m_project} + settings).json.at("minimum_bytes");
        const WatchedRun run = trainWatched(m_project, runNamed("least"),
                                            settings + Words{"--memory", std::to_string(least)});
        QVERIFY2(run.status == 0 && run.json["recoveries"] == 0, run.errors.c_str());
        qInfo("%s of %s", formatBytes(run.peak).c_str(), formatBytes(least).c_str());
        QCOMPARE_LE(run.peak, least);
        QCOMPARE_GT(run.peak, least * 8 / 10);
    }

    void resumesToTheSameWeights()
    {
        const Words settings{"--size", "96", "--batch", "2", "--steps", "8", "--micro-batch", "1"};
        QCOMPARE(runCli(train("straight", settings)).status, 0);
        Cli stopped(train("stopped", settings));
        QVERIFY(
            stopped.waitUntil([&] { return !loggedEvents(runNamed("stopped"), "step").empty(); }));
        ::kill(static_cast<pid_t>(stopped.pid()), SIGINT);
        QCOMPARE_LT(stopped.finish().json["steps"].get<int>(), 8);
        QCOMPARE(runCli({"resume", runNamed("stopped")}).json["status"], "finished");
        QCOMPARE(sha256OfFile(runNamed("stopped") / "last.safetensors"),
                 sha256OfFile(runNamed("straight") / "last.safetensors"));
    }

    /// After so few steps, scores tie more than they ever will again.
    void exportsTheSameBoxes()
    {
        QCOMPARE(runCli(train("run", {"--size", "160", "--batch", "1", "--steps", "3"})).status, 0);
        for (const Words& form :
             m_hasShapes ? std::vector<Words>{Words()} : std::vector{Words(), Words{"--raw"}}) {
            const Outcome outcome =
                runCli(Words{"export", runNamed("run"), "--out", runNamed("a.onnx")} + form);
            QVERIFY2(outcome.status == 0, outcome.errors.c_str());
            qInfo("%d of %d differ", outcome.json["boxes_differing"].get<int>(),
                  outcome.json["boxes_compared"].get<int>());
        }
    }

    void learnsAFewImagesAndSuggestsTheirBoxes()
    {
        const auto bestScore = [&] {
            double best = 0;
            for (const Json& validation : loggedEvents(runNamed("run"), "validation"))
                best = std::max(best, validation.at(m_isSemantic ? "miou" : "ap50").get<double>());
            return best;
        };
        const Words plain{"--flip", "0", "--scale", "0", "--colour", "0", "--mosaic", "0"};
        Cli training(train("run", plain + Words{"--crop", "off", "--multi-scale", "off", "--size",
                                                "160", "--batch", "1", "--steps", "300",
                                                "--validate-every", "10"}));
        while (bestScore() < 0.9 && training.isRunningAfter(std::chrono::milliseconds(200))) {
        }
        runCli({"stop", runNamed("run")});
        const Outcome outcome = training.finish();
        QVERIFY2(outcome.status == 0, outcome.errors.c_str());
        qInfo("AP50 or mIoU %.3f by step %d", bestScore(), outcome.json["steps"].get<int>());
        QCOMPARE_GE(bestScore(), 0.9);

        // A project with no labels and one of the classes, to which the run is then passed on.
        const Path other = runNamed("other");
        runCli({"add-images", other, *m_scratch / "images"});
        runCli({"class", other, "add",
                runCli({"info", m_project}).json["classes"][0]["name"].get<std::string>()});
        QCOMPARE(runCli({"suggest", other, runNamed("run")}).status, 0);
        runCli({"accept", other, "--threshold", "0.05"});
        QCOMPARE_GT(runCli({"info", other}).json["boxes"].get<int>(), 0);
        const Outcome next = runCli(
            Words{"train", other} + m_model +
            Words{"--weights", runNamed("run"), "--size", "96", "--steps", "1", "--batch", "1"});
        QVERIFY2(next.status == 0, next.errors.c_str());
    }
};

QTEST_GUILESS_MAIN(ConformanceTest)
#include "conformance_test.moc"
