#include "engine/commands/prediction/suggest.h"
#include "engine/commands/project/contents.h"
#include "engine/system/files.h"
#include "tests/support/cli.h"
#include "tests/support/imports.h"
#include "tests/support/qt_test.h"

using namespace headroom;
using namespace headroom::test;

/// Label, train, correct and tidy up, from the command line. Each case goes on from the last.
class LoopTest : public QObject {
    Q_OBJECT

    Scratch m_scratch;
    Path m_project = smallProject(m_scratch);
    Path m_run = m_project / "runs/run-1";

    Json info() const { return runCli({"info", m_project}).json; }

private slots:
    void importTrainingAndExportChangeNoFileOfTheUsers()
    {
        const Scratch scratch;
        exportDataset(smallProject(scratch, 4, 2), {"yolo"}, scratch / "theirs", {});
        const std::string jpeg = readFile(scratch.writeImage("whole.jpg", {400, 300}));
        scratch.write("theirs/images/train/turned.jpg", withOrientation(jpeg, 6));
        scratch.write("theirs/images/train/cut.jpg", jpeg.substr(0, jpeg.size() - 40));
        for (const char* name : {"theirs/labels/train/turned.txt", "theirs/labels/train/cut.txt"})
            scratch.write(name, "0 0,5 0,5 1,1 0,2\r\n");
        const auto before = hashesBelow(scratch / "theirs");

        QCOMPARE(runCli({"import", scratch / "theirs", "--project", scratch / "p"}).json["images"],
                 8);
        QCOMPARE(runCli({"check", scratch / "p"}).status, 0);
        QCOMPARE(
            runCli({"train", scratch / "p", "--model", "fcos-nano", "--size", "64", "--steps", "2"})
                .status,
            0);
        for (const std::string& format : exportFormatNames())
            QCOMPARE(runCli({"export-dataset", scratch / "p", "--format", format, "--out",
                             scratch / format})
                         .json["images"],
                     8);
        QCOMPARE(hashesBelow(scratch / "theirs"), before);
    }

    void initTestCase()
    {
        QCOMPARE(runCli({"train", m_project, "--model", "fcos-nano", "--size", "96", "--batch", "4",
                         "--steps", "40", "--validate-every", "99"})
                     .status,
                 0);
    }

    void suggestionsBecomeLabelsOnlyWhenAccepted()
    {
        m_scratch.write("new/a.png", readFile(m_scratch / "images/0.png"));
        m_scratch.write("new/torn.png", "x");
        const Outcome added =
            runCli({"add-images", m_project, m_scratch / "new", m_scratch / "images"});
        QVERIFY2(added.json["images"] == 1 && contains(added.errors, "torn.png"),
                 added.errors.c_str());
        QCOMPARE(runCli({"suggest", m_project, m_run}).json["images"], 1);
        QCOMPARE(info()["unlabelled"], 1);
        QCOMPARE(runCli({"accept", m_project, "--threshold", "1"}).json["images"], 0);
        QCOMPARE(runCli({"accept", m_project, "--threshold", "0"}).json["images"], 1);
        QCOMPARE(info()["unlabelled"], 0);
    }

    void cancellingKeepsTheSuggestionsThatAreDone()
    {
        const Dataset dataset = openProject(m_project).dataset;
        std::int64_t done = 0;
        const Monitor monitor{.progress = [&done](const Progress& now) { done = now.done; },
                              .stopRequested = [&done] { return done > 0; }};
        PredictionSession session;
        const SuggestionResults found = suggestObjects(
            session, suggestionRequest(m_run, dataset, {1, 2, 3, 4, 5, 6, 7, 8}), monitor);
        QVERIFY(found.found.contains(1) && found.found.size() < 8);
    }

    void aReviewAgreesWithEvaluate()
    {
        const Json review = runCli({"review", m_run, "--threshold", "1"}).json;
        const Json scores = runCli({"evaluate", m_run}).json["classes"];
        QCOMPARE(review.at("classes").at(1).at("ap"), scores[1]["ap"]);
        QCOMPARE(review["confusion"][1][3], scores[1]["boxes"]);
        QCOMPARE(review["findings"].at(0)["kind"], "miss");
    }

    void classesAndSplitsAreEdited()
    {
        const Json before = info();
        for (const Words& words : {Words{"merge", "nut", "washer"},
                                   {"rename", "washer", "ring"},
                                   {"colour", "ring", "#00ff80"},
                                   {"add", "bolt"},
                                   {"delete", "screw"}})
            QCOMPARE(runCli(Words{"class", m_project} + words).status, 0);
        QCOMPARE(
            runCli({"set-split", m_project, "test", "0.png", m_scratch / "new"}).json["images"], 2);
        QCOMPARE(runCli({"remove-images", m_project, "1.png"}).json["images"], 1);
        const Json after = info();
        QVERIFY(after["splits"]["test"] == 2 && after["images"] == 15 &&
                fs::exists(m_scratch / "images/1.png"));
        QVERIFY(after["classes"].size() == 2 && after["classes"][0]["name"] == "ring" &&
                after["classes"][0]["boxes"] > before["classes"][0]["boxes"]);
        VERIFY_CONTAINS(toText(runCli({"check", m_project}).json), "'bolt' has only 0 boxes");

        for (const Words& words : {Words{"class", m_project, "delete", "nut"},
                                   {"class", m_project, "colour", "ring", "red"},
                                   {"set-split", m_project, "dev", "0.png"},
                                   {"remove-images", m_project, "nothing.png"}})
            QCOMPARE(runCli(words).status, 2);
    }

    void aBackupStandsAlone()
    {
        const Json before = info();
        const Json scores = runCli({"evaluate", m_run}).json;
        QCOMPARE(runCli({"backup", m_project, "--out", m_scratch / "images"}).status, 2);
        QCOMPARE(runCli({"backup", m_project, "--out", m_scratch / "backup"}).status, 0);
        for (const char* old : {"project", "images", "new"})
            fs::remove_all(m_scratch / old);
        fs::rename(m_scratch / "backup", m_project);
        QCOMPARE(info(), before);
        QCOMPARE(runCli({"evaluate", m_run}).json, scores);
    }

    void runsArePrunedAndDeleted()
    {
        const Json listed = runCli({"runs", m_project}).json.at(0);
        QVERIFY(listed["status"] == "finished" && listed["steps"] == 40);
        QCOMPARE_GT(runCli({"prune", m_run}).json["freed_bytes"].get<double>(),
                    0.45 * listed["bytes"].get<double>());
        QCOMPARE(runCli({"evaluate", m_run}).status, 0);
        QCOMPARE(runCli({"resume", m_run}).status, 2);

        writeFile(m_run / "notes.txt", "mine");
        QCOMPARE(runCli({"delete-run", m_run}).status, 0);
        QVERIFY(runCli({"runs", m_project}).json.empty() &&
                readFile(m_run / "notes.txt") == "mine");
    }
};

QTEST_GUILESS_MAIN(LoopTest)
#include "loop_test.moc"
