#include "engine/system/files.h"
#include "tests/support/qt_test.h"
#include "tests/support/scenes.h"

using namespace headroom;
using namespace headroom::test;

/// No loss may look like success: in a backup, in a project's store or in a run's files.
class DamageTest : public QObject {
    Q_OBJECT

    Scratch m_scratch;
    Path m_original = importScenes(m_scratch);
    Path m_project;
    Path m_run;

    Path nearby(const char* name) const { return m_project.parent_path() / name; }

private slots:
    /// A run whose best checkpoint is of an earlier step than its last.
    void initTestCase()
    {
        const Path run = m_original / "runs/run-1";
        Cli program(briefTraining(m_original, run, "80") + Words{"--validate-every", "14"});
        QVERIFY(program.waitUntil([&] { return loggedEvents(run, "step").size() > 42; }));
        writeFile(run / "stop.request", "");
        QCOMPARE(program.finish().json["status"], "stopped");
    }

    void init()
    {
        m_project = m_scratch / QTest::currentTestFunction() / "project";
        m_run = m_project / "runs/run-1";
        fs::remove_all(m_project.parent_path());
        createFolder(m_project);
        fs::copy(m_original, m_project, fs::copy_options::recursive);
    }

    void aBackupWithoutItsImagesIsNotMade()
    {
        fs::rename(m_scratch / "set", m_scratch / "away");
        const Outcome outcome = runCli({"backup", m_project, "--out", nearby("backup")});
        fs::rename(m_scratch / "away", m_scratch / "set");
        QCOMPARE(outcome.status, 2);
        VERIFY_CONTAINS(outcome.errors, "no backup was made");
        QVERIFY(!fs::exists(nearby("backup")));
    }

    void aKilledBackupIsWholeOrNoProject()
    {
        const Json info = runCli({"info", m_project}).json;
        const Words backUp{"backup", m_project, "--out", nearby("backup")};
        for (const char* sign : {"unfinished backup/runs", "project.sqlite"}) {
            fs::remove_all(nearby("backup"));
            Cli(backUp).waitUntil([&] { return fs::exists(nearby("backup") / sign); });
            if (runCli({"info", nearby("backup")}).status != 0)
                QCOMPARE(runCli(backUp).status, 0);
            QCOMPARE(runCli({"info", nearby("backup")}).json, info);
        }
    }

    void aDamagedRunIsBackedUpAsItIs()
    {
        writeFile(m_run / "dataset.jsonl", "{");
        const Outcome outcome = runCli({"backup", m_project, "--out", nearby("backup")});
        QCOMPARE(outcome.status, 0);
        VERIFY_CONTAINS(outcome.errors, "copied into the backup unchanged");
        QCOMPARE(sha256OfFile(nearby("backup/runs/run-1/best.safetensors")),
                 sha256OfFile(m_run / "best.safetensors"));
    }

    void aRuinedStoreIsRefusedAndRestored_data()
    {
        QTest::addColumn<int>("bytesLeft");
        QTest::newRow("empty") << 0;
        QTest::newRow("cut short") << 6000;
        QTest::newRow("deleted") << -1;
    }

    void aRuinedStoreIsRefusedAndRestored()
    {
        QFETCH(const int, bytesLeft);
        for (const char* name : {"a", "b", "c", "d", "e", "f"})
            runCli({"class", m_project, "add", name});
        const Json info = runCli({"info", m_project}).json;
        if (bytesLeft < 0)
            fs::remove(m_project / "project.sqlite");
        else
            fs::resize_file(m_project / "project.sqlite", static_cast<std::uintmax_t>(bytesLeft));

        for (const Words& command :
             {Words{"info", m_project}, {"import", m_scratch / "set", "--project", m_project}})
            VERIFY_CONTAINS(runCli(command).errors, "(headroom restore)");
        QCOMPARE(runCli({"restore", m_project}).status, 0);
        QCOMPARE(runCli({"info", m_project}).json, info);
        VERIFY_CONTAINS(runCli({"restore", m_project}).errors, "is not damaged");
        QCOMPARE_LE(std::distance(fs::directory_iterator(m_project / "label-copies"), {}), 5);
    }

    void aDamagedLastCheckpointGivesWayToTheBest()
    {
        fs::copy(m_run, nearby("undisturbed"));
        QCOMPARE(runCli({"resume", nearby("undisturbed")}).status, 0);
        zeroSomeOf(m_run / "last.safetensors");
        VERIFY_CONTAINS(runCli({"evaluate", m_run / "last.safetensors"}).errors,
                        "fails its checksum");
        VERIFY_CONTAINS(runCli({"resume", m_run}).errors,
                        "continues from its best checkpoint, of step 42");
        QCOMPARE(sha256OfFile(m_run / "last.safetensors"),
                 sha256OfFile(nearby("undisturbed/last.safetensors")));
    }

    void aDamagedBestCheckpointGivesWayToTheLast()
    {
        const std::string sound = sha256OfFile(m_run / "last.safetensors");
        const Json scores = runCli({"evaluate", m_run / "last.safetensors"}).json;
        zeroSomeOf(m_run / "best.safetensors");
        QCOMPARE(runCli({"evaluate", m_run}).json, scores);
        QCOMPARE(runCli({"prune", m_run}).status, 0);
        QCOMPARE(sha256OfFile(m_run / "best.safetensors"), sound);
    }

    void withNoSoundCheckpointNothingIsDeleted()
    {
        for (const char* name : {"best.safetensors", "last.safetensors"})
            zeroSomeOf(m_run / name);
        for (const char* command : {"resume", "prune", "evaluate"})
            VERIFY_CONTAINS(runCli({command, m_run}).errors, "no intact checkpoint");
        QVERIFY(fs::exists(m_run / "best.safetensors") && fs::exists(m_run / "last.safetensors"));
    }

    void aDamagedPlanIsMadeAnew()
    {
        writeFile(m_run / "plan.json", readFile(m_run / "plan.json", 40));
        QCOMPARE(runCli({"resume", m_run}).json["status"], "finished");
        QCOMPARE(readJson(m_run / "plan.json")["device"], "cpu");
    }

    void anyOtherDamagedFileIsNamedWithItsRemedy_data()
    {
        QTest::addColumn<QString>("remedy");
        for (const char* name : {"run.json", "config.yaml", "dataset.jsonl"})
            QTest::newRow(name) << "from a backup";
        QTest::newRow("adjustments.json") << "delete it";
    }

    void anyOtherDamagedFileIsNamedWithItsRemedy()
    {
        QFETCH(const QString, remedy);
        writeFile(m_run / QTest::currentDataTag(), "");
        const Outcome outcome = Cli({"resume", m_run}).finish(std::chrono::minutes(1));
        VERIFY_CONTAINS(outcome.errors, QTest::currentDataTag());
        VERIFY_CONTAINS(outcome.errors, remedy.toStdString());
        QCOMPARE(runCli({"predict", m_run, m_scratch / "set/val"}).status, 0);
        QCOMPARE(runCli({"delete-run", m_run}).status, 0);
    }

    void twoRunsThatStartAtOnceGetTheirOwnFolders()
    {
        const Words train{"train", m_project, "--model", "fcos-nano", "--size",
                          "64",    "--steps", "1",       "--device",  "cpu"};
        Cli first(train);
        Cli second(train);
        const std::array outcomes{first.finish(), second.finish()};
        for (const Outcome& outcome : outcomes)
            QVERIFY2(outcome.status == 0, outcome.errors.c_str());
        QCOMPARE_NE(outcomes[0].json.at("run"), outcomes[1].json.at("run"));

        QCOMPARE(runCli(train + Words{"--memory", "10MiB"}).status, 3);
        QCOMPARE(std::distance(fs::directory_iterator(m_project / "runs"), {}), 3);
    }
};

QTEST_GUILESS_MAIN(DamageTest)
#include "damage_test.moc"
