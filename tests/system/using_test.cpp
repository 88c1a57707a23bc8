#include "engine/commands/project/editing.h"
#include "engine/imaging/video_stream.h"
#include "engine/system/files.h"
#include "engine/text/text.h"
#include "tests/support/moving_objects.h"
#include "tests/support/qt_test.h"
#include "tests/support/scenes.h"

#include <csignal>

using namespace headroom;
using namespace headroom::test;

/// A finished run on the command line: on videos, and against labels that have changed since.
class UsingTest : public QObject {
    Q_OBJECT

    Scratch m_scratch;
    Path m_project = importScenes(m_scratch, 12, 6);
    Path m_run = m_project / "runs/run-1";

    Words predicting(const Path& input) const
    {
        return {"predict", m_run, input, "--threshold", "0.01"};
    }
    static std::vector<std::string> rowsOf(const Path& table)
    {
        return split(readText(table), "\n");
    }

private slots:
    void initTestCase() { QCOMPARE(runCli(briefTraining(m_project, m_run, "30")).status, 0); }

    void aVideoGivesEveryKindOfResult()
    {
        const Path video = writeMovingScene(m_scratch / "=belt ü.mp4", 30);
        const Outcome outcome = runCli(
            predicting(video) + Words{"--track", "--csv", m_scratch / "o.csv", "--counts",
                                      m_scratch / "c.csv", "--coco", m_scratch / "r.json", "--yolo",
                                      m_scratch / "yolo", "--draw", m_scratch / "drawn"});
        QVERIFY2(outcome.status == 0 && !outcome.json.empty() &&
                     !contains(outcome.errors, "damaged"),
                 outcome.errors.c_str());
        const Json& last = outcome.json.back();
        QVERIFY(last.at("frame") == 29 && last.at("seconds") == 1.16 && last.at("track_id") > 0);
        QVERIFY(readFile(m_scratch / "c.csv")
                    .starts_with("\xEF\xBB\xBF"
                                 "file_name,frame,seconds,"));
        QVERIFY(rowsOf(m_scratch / "c.csv").size() == 31 &&
                rowsOf(m_scratch / "c.csv")[1].starts_with("'=belt ü.mp4,0,0.000,"));
        QCOMPARE(rowsOf(m_scratch / "o.csv").size(), outcome.json.size() + 1);
        QCOMPARE(Json::parse(readFile(m_scratch / "r.json")).back().at("image_id"), 30);
        QVERIFY(fs::exists(m_scratch / "yolo" / video.filename() / "frame_000029.txt"));
        QCOMPARE(VideoReader(m_scratch / "drawn" / video.filename()).announcedFrames(), 30);

        VERIFY_CONTAINS(runCli(predicting(video) + Words{"--csv", video}).errors, "exists already");
        VERIFY_CONTAINS(runCli(predicting(m_scratch / "set") + Words{"--track"}).errors,
                        "needs a video");
    }

    void aDamagedVideoGivesItsFirstFrames()
    {
        const Path video = writeMovingScene(m_scratch / "cut.avi", 120);
        fs::resize_file(video, fs::file_size(video) / 2);
        const Outcome outcome =
            runCli(predicting(video) + Words{"--counts", m_scratch / "cut.csv"});
        QCOMPARE(outcome.status, 0);
        VERIFY_CONTAINS(outcome.errors, "damaged or cut short");
        QVERIFY(rowsOf(m_scratch / "cut.csv").size() > 20 &&
                rowsOf(m_scratch / "cut.csv").size() < 100);
        QCOMPARE(runCli(predicting(m_scratch.write("text.mp4", "no video"))).status, 2);
    }

    void aCancelledJobKeepsWhatIsDone()
    {
#ifdef Q_OS_UNIX
        const Path table = m_scratch / "long.csv";
        Cli program(predicting(writeMovingScene(m_scratch / "long.mp4", 2000)) +
                    Words{"--counts", table, "--coco", m_scratch / "long.json"});
        QVERIFY(program.waitUntil(
            [&table] { return fs::exists(table) && fs::file_size(table) > 400; }));
        ::kill(static_cast<pid_t>(program.pid()), SIGINT);
        const Outcome outcome = program.finish();
        VERIFY_CONTAINS(outcome.errors, "results are kept");
        QVERIFY(outcome.status == 0 && rowsOf(table).size() < 2000);
        QCOMPARE(Json::parse(readFile(m_scratch / "long.json")).size(), outcome.json.size());
#else
        QSKIP("It sends a signal.");
#endif
    }

    void currentLabelsLeaveOutWhatWasLearnt()
    {
        const Json frozen = runCli({"evaluate", m_run}).json;
        QCOMPARE(runCli({"evaluate", m_run, "--labels", "current"}).json, frozen);
        editProject(m_project, [](const Dataset& dataset, FreeIds) {
            Edit edit = markEmpty(dataset, dataset.labelledImages(Split::Val).at(0)->id);
            edit.images.push_back(assignSplit(dataset,
                                              {&dataset.labelledImages(Split::Train).at(0)->id, 1},
                                              Split::Val)
                                      .images.at(0));
            return edit;
        });
        const Outcome stale = runCli({"evaluate", m_run});
        QVERIFY(stale.json.at("ap") == frozen.at("ap") && stale.json.at("outdated_images") == 2);
        VERIFY_CONTAINS(stale.errors, "--labels current");

        const Json current = runCli({"evaluate", m_run, "--labels", "current"}).json;
        QVERIFY(current.at("images") == 6 && current.at("left_out").size() == 1 &&
                current.at("classes") != frozen.at("classes"));
        QVERIFY(!runCli({"review", m_run, "--labels", "current"}).json.at("next_steps").empty());
    }

    void runsAreComparedOnTheImagesThatNeitherHasLearnt()
    {
        QCOMPARE(runCli(briefTraining(m_project, m_project / "runs/run-2")).status, 0);
        const Json json = runCli({"compare", m_run, m_project / "runs/run-2"}).json;
        QCOMPARE(json.at("images"), 6);
        QCOMPARE(json.at("runs")[0].at("ap"),
                 runCli({"evaluate", m_run, "--labels", "current"}).json.at("ap"));
        VERIFY_CONTAINS(toText(json.at("differences")),
                        R"({"subject":"Train images","values":["12","11"]})");
    }
};

QTEST_GUILESS_MAIN(UsingTest)
#include "using_test.moc"
