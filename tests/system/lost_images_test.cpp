#include "engine/imaging/image_file.h"
#include "engine/system/files.h"
#include "tests/support/qt_test.h"
#include "tests/support/scenes.h"

#include <opencv2/core.hpp>

using namespace headroom;
using namespace headroom::test;

/// Images that are deleted, damaged, replaced or moved.
class LostImagesTest : public QObject {
    Q_OBJECT

    std::optional<Scratch> m_scratch;
    Path m_project;
    Path m_run;

    Path at(const char* name) const { return *m_scratch / name; }

    bool waitFor(Cli& program, const char* kind, std::size_t count = 1) const
    {
        return program.waitUntil([&] { return loggedEvents(m_run, kind).size() >= count; });
    }

    /// Far from its end, and outside the project's folder.
    void makeAStoppedRun() const
    {
        Cli program(briefTraining(m_project, m_run, "60") + Words{"--validate-every", "3"});
        QVERIFY(waitFor(program, "start"));
        writeFile(m_run / "stop.request", "");
        QCOMPARE(program.finish().json["status"], "stopped");
    }

private slots:
    void init()
    {
        m_project = importScenes(m_scratch.emplace(), 36, 4);
        m_run = at("run");
    }

    void aRunGoesOnWithoutAFewAndListsThem()
    {
        makeAStoppedRun();
        fs::remove(at("set/train/1.png"));
        m_scratch->write("set/train/2.png", "no longer a picture");
        writeImage(at("set/train/3.png"), smallScene(99).rgb);
        fs::remove(at("set/val/36.png"));

        Outcome resumed = runCli({"resume", m_run});
        QVERIFY2(resumed.status == 0 && resumed.json["steps"] == 60, resumed.errors.c_str());
        QCOMPARE(resumed.json["lost_images"].size(), 4U);
        VERIFY_CONTAINS(resumed.errors, "3.png: this file holds a different picture");
        Json scores = runCli({"evaluate", m_run}).json;
        QVERIFY(scores["images"] == 3 && scores["left_out"].size() == 1);
        QCOMPARE(runCli(briefTraining(m_project, at("next"))).status, 0);
    }

    void aRunWaitsForADriveAndLearnsNothingMeanwhile()
    {
        makeAStoppedRun();
        fs::copy(m_run, at("undisturbed"));
        QCOMPARE(runCli({"resume", at("undisturbed")}).status, 0);

        fs::rename(at("set"), at("away"));
        VERIFY_CONTAINS(runCli(briefTraining(m_project, at("next"))).errors,
                        "39 other images are missing or unusable");
        Cli program({"resume", m_run});
        QVERIFY(waitFor(program, "pause"));
        fs::rename(at("away"), at("set"));
        Outcome outcome = program.finish();
        QVERIFY2(outcome.json["status"] == "finished" && outcome.json["lost_images"].empty(),
                 outcome.errors.c_str());
        QCOMPARE(sha256OfFile(m_run / "last.safetensors"),
                 sha256OfFile(at("undisturbed/last.safetensors")));
    }

    void aRunWaitsForItsValImagesToo()
    {
        m_project = importScenes(m_scratch.emplace(), 40, 3);
        m_run = at("run");
        makeAStoppedRun();
        fs::remove_all(at("set/val"));
        QCOMPARE(runCli(briefTraining(m_project, at("next"))).status, 2);
        Cli program({"resume", m_run});
        QVERIFY(waitFor(program, "pause"));
        QCOMPARE(runCli({"stop", m_run}).status, 0);
    }

    void aFixedCamerasOtherPictureIsAnotherPicture()
    {
        SampleScene scene = drawSampleScene(0);
        runCli({"add-images", at("p"), writeLabelled(*m_scratch, "monday/a", scene, ".jpg")});
        fs::remove_all(at("monday"));
        scene.rgb(cv::Rect(100, 100, 3, 3)) += cv::Scalar::all(60);
        writeLabelled(*m_scratch, "tuesday/a", scene, ".jpg");
        QCOMPARE(runCli({"relink", at("p"), at("tuesday")}).status, 2);
    }

    void aWaitingRunCanBeToldToGoOn()
    {
        makeAStoppedRun();
        for (int index = 0; index < 10; ++index)
            fs::remove(at("set/train") / std::format("{}.png", index));
        Cli program({"resume", m_run});
        QVERIFY(waitFor(program, "pause"));
        QCOMPARE(runCli({"unpause", m_run}).status, 0);
        QCOMPARE(program.finish().json["lost_images"].size(), 10U);
    }

    void relinkKnowsAnImageByItsContent()
    {
        QCOMPARE(runCli(briefTraining(m_project, m_run)).status, 0);
        const Json scores = runCli({"evaluate", m_run}).json;
        fs::rename(at("set"), at("moved"));
        fs::rename(at("moved/val/36.png"), at("moved/renamed.png"));
        for (int index = 0; index < 40; ++index)
            writeLabelled(*m_scratch,
                          std::format("others/{}/{}", index < 36 ? "train" : "val", index),
                          smallScene(100 + index));

        QCOMPARE(runCli({"relink", m_project, at("others")}).status, 2);
        QCOMPARE(runCli({"relink", m_project, at("moved")}).json,
                 Json({{"found", 40}, {"missing", 0}}));
        QCOMPARE(runCli({"evaluate", m_run}).json, scores);
    }

    void aRunOutsideItsProjectIsRelinkedToo()
    {
        makeAStoppedRun();
        fs::rename(at("set"), at("moved"));
        QCOMPARE(runCli({"relink", m_project, at("moved")}).status, 0);
        QCOMPARE(Cli({"resume", m_run}).finish(std::chrono::minutes(1)).json["status"], "finished");

        fs::remove_all(m_project);
        fs::rename(at("moved"), at("again"));
        QCOMPARE(runCli({"relink", m_run, at("again")}).json["found"], 40);
        QCOMPARE(runCli({"evaluate", m_run}).status, 0);
    }

    void aRetouchedImageKeepsItsLabelsOnlyIfTheUserSaysSo()
    {
        m_scratch->write("set/train/0.png", readFile(at("set/train/0.png")) + "a tag");
        writeImage(at("set/train/1.png"), smallScene(1).rgb * 1.3);
        const auto complaints = [this] {
            return toQString(toText(runCli({"check", m_project}).json))
                .count("a different picture");
        };
        QCOMPARE(complaints(), 1);
        QCOMPARE(runCli({"export-dataset", m_project, "--out", at("out")}).status, 2);
        QCOMPARE(runCli({"keep-labels", m_project}).json["images"], 1);
        QCOMPARE(complaints(), 0);
    }
};

QTEST_GUILESS_MAIN(LostImagesTest)
#include "lost_images_test.moc"
