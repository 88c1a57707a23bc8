#include "engine/dataset/dataset_json.h"
#include "engine/system/files.h"
#include "tests/support/qt_test.h"
#include "tests/support/scenes.h"

using namespace headroom;
using namespace headroom::test;

/// No score may mislead, and no limit may hide an object.
class ScoresTest : public QObject {
    Q_OBJECT

    Scratch m_scratch;
    Path m_project = importScenes(m_scratch, 9, 2);
    Path m_run = m_scratch / "run";

    Words train(const char* run) const
    {
        return {"train",   m_project,   "--run",    m_scratch / run,
                "--model", "fcos-nano", "--device", "cpu"};
    }

private slots:
    void initTestCase()
    {
        QCOMPARE(
            runCli(briefTraining(m_project, m_run, "120") + Words{"--validate-every", "99"}).status,
            0);
    }

    void perfectDetectionsOfADenseImageScoreOne()
    {
        Json truth{{"images", {{{"id", 1}}}}, {"categories", {{{"id", 1}, {"name", "cell"}}}}};
        for (int row = 0; row < 20; ++row) {
            for (int column = 0; column < 25; ++column)
                truth["annotations"].push_back({{"image_id", 1},
                                                {"category_id", 1},
                                                {"score", 0.9},
                                                {"bbox", Box{20.0 * column, 20.0 * row, 15, 15}}});
        }
        const Words score{"score", "--truth", m_scratch.write("truth.json", toText(truth)),
                          "--detections",
                          m_scratch.write("found.json", toText(truth["annotations"]))};
        Json scores = runCli(score).json;
        QCOMPARE(scores["ap"], 1.0);
        QCOMPARE(scores["max_detections"], 1000);
        QCOMPARE(runCli(score + Words{"--max-detections", "100"}).json["ar100"].get<double>(), 0.2);
    }

    void noLimitDropsWhatPassesTheThreshold()
    {
        // An untrained network gives every point about 0.01.
        const Path photo = m_scratch.writeImage("square.png", {448, 448});
        for (const char* view : {"--size", "--tile"}) {
            QCOMPARE(runCli(train(view) + Words{view, "448", "--steps", "1", "--batch", "1",
                                                "--learning-rate", "1e-8"})
                         .status,
                     0);
            QCOMPARE_GT(
                runCli({"predict", m_scratch / view, photo, "--threshold", "0.002"}).json.size(),
                1000U);
        }
    }

    void difficultBoxesAreNotScored()
    {
        const Scratch scratch;
        SampleScene scene = smallScene(0);
        writeLabelled(scratch, "set/train/a", scene);
        scene.annotations = {{1, {10, 10, 30, 30}}, {1, {60, 10, 30, 30}, false, true}};
        writeLabelled(scratch, "set/val/b", scene);
        runCli({"import", scratch / "set", "--project", scratch / "p"});
        QCOMPARE(runCli(briefTraining(scratch / "p", scratch / "run", "1")).status, 0);
        int boxes = 0;
        for (const Json classes = runCli({"evaluate", scratch / "run"}).json.at("classes");
             const Json& one : classes)
            boxes += one.at("boxes").get<int>();
        QCOMPARE(boxes, 1);
    }

    void aSmallDatasetTrainsLongEnoughAndKeepsItsLatestWeights()
    {
        const Outcome outcome = runCli(train("small") + Words{"--size", "32", "--batch", "2"});
        QVERIFY2(outcome.status == 0, outcome.errors.c_str());
        QCOMPARE_GE(outcome.json["steps"].get<int>(), 400);
        VERIFY_CONTAINS(outcome.errors, "the scores are rough");
        for (Json& validation : loggedEvents(m_scratch / "small", "validation"))
            QVERIFY(validation["best"] == true && validation["rough"] == true);
        QCOMPARE(sha256OfFile(m_scratch / "small/best.safetensors"),
                 sha256OfFile(m_scratch / "small/last.safetensors"));
    }

    void scoresOnFewImagesSayHowRoughTheyAre()
    {
        Json scores = runCli({"evaluate", m_run}).json;
        QVERIFY(scores["rough"] == true && scores["images"] == 2);
        QVERIFY(scores["ap_range"][0] <= scores["ap"] &&
                scores["ap_range"][1] > scores["ap"].get<double>() + 0.2);
    }

    void anExportTakesTheRunsBestThreshold()
    {
        const Json suggested = runCli({"review", m_run}).json.at("suggested_threshold");
        QCOMPARE_NE(suggested.get<double>(), 0.3);
        QCOMPARE(runCli({"export", m_run, "--out", m_scratch / "a.onnx"}).status, 0);
        QCOMPARE(readJson(m_scratch / "a-onnx/description.json")["threshold"], suggested);
    }

    void theModelCardNamesTheSizeOfItsWeights()
    {
        const Path run = m_scratch / "adjusted";
        fs::copy(m_run, run);
        m_scratch.write("adjusted/adjustments.json",
                        R"({"version": 1, "settings": {"size": "64"}})");
        QCOMPARE(runCli({"export", run, "--out", m_scratch / "b.safetensors"}).status, 0);
        VERIFY_CONTAINS(readFile(m_scratch / "b-safetensors/README.md"), "\nsize: 96\n");
    }

    void imagesThatTheFirstWeightsHaveLearntAreNotScored()
    {
        // Of these, one was learnt and the other is its copy.
        writeLabelled(m_scratch, "more/copy", smallScene(0), ".jpg");
        runCli({"import", m_scratch / "more", "--project", m_project});
        QCOMPARE(runCli({"set-split", m_project, "val", "0.png", "copy.jpg"}).status, 0);
        const Outcome second =
            runCli(briefTraining(m_project, m_scratch / "second") + Words{"--weights", m_run});
        VERIFY_CONTAINS(second.errors, "leave out 2 images");
        // The knowledge goes with the weights, also where their runs are gone.
        fs::copy(m_scratch / "second/best.safetensors", m_scratch / "alone.safetensors");
        QCOMPARE(runCli(briefTraining(m_project, m_scratch / "third") +
                        Words{"--weights", m_scratch / "alone.safetensors"})
                     .status,
                 0);
        for (const char* run : {"second", "third"}) {
            const Outcome scored = runCli({"evaluate", m_scratch / run});
            QVERIFY(scored.json.at("images") == 2 && scored.json.at("left_out").size() == 2);
            VERIFY_CONTAINS(scored.errors, "leave out 2 images");
        }
    }
};

QTEST_GUILESS_MAIN(ScoresTest)
#include "scores_test.moc"
