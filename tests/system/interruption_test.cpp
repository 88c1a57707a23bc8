#include "engine/core/random.h"
#include "engine/system/files.h"
#include "tests/support/qt_test.h"
#include "tests/support/watched_run.h"

#include <csignal>
#include <format>

using namespace headroom;
using namespace headroom::test;

namespace {

/// To the program and its worker, as a terminal sends it.
void signalGroup(const Cli& program, int signal)
{
    kill(-static_cast<pid_t>(program.pid()), signal);
}

/// Whether the worker has a checkpoint open for writing: unnamed, or under a temporary name.
bool isSaving(pid_t worker, const Path& run)
{
    std::error_code ignored;
    for (fs::directory_iterator open(std::format("/proc/{}/fd", worker), ignored);
         open != end(open); open.increment(ignored)) {
        const Path target = fs::read_symlink(open->path(), ignored);
        const std::string name = toUtf8(target.filename());
        if (target.parent_path() == run &&
            (name.starts_with('#') || contains(name, ".safetensors.")) &&
            fs::file_size(open->path(), ignored) > 1'000'000)
            return true;
    }
    return false;
}

} // namespace

class InterruptionTest : public QObject {
    Q_OBJECT

    Scratch m_scratch;
    Path m_project = smallProject(m_scratch);
    Path m_undisturbed = m_scratch / "undisturbed";
    Path m_run;

    Words train(const Path& run) const
    {
        return {"train", m_project, "--run", run,       "--model", "fcos-nano",     "--size",
                "96",    "--batch", "5",     "--steps", "30",      "--micro-batch", "2"};
    }

    bool waitForMore(Cli& program, const std::string& kind, std::size_t count) const
    {
        const std::size_t wanted = loggedEvents(m_run, kind).size() + count;
        return program.waitUntil([&] { return loggedEvents(m_run, kind).size() >= wanted; });
    }

    void verifyResumesToTheSameWeights()
    {
        const Outcome outcome = runCli({"resume", m_run});
        QVERIFY2(outcome.status == 0 && outcome.json["status"] == "finished",
                 outcome.errors.c_str());
        for (const char* name : {"last.safetensors", "best.safetensors"})
            QCOMPARE(sha256OfFile(m_run / name), sha256OfFile(m_undisturbed / name));
    }

private slots:
    void initTestCase() { QCOMPARE(runCli(train(m_undisturbed)).status, 0); }
    void init() { m_run = m_scratch / QTest::currentTestFunction(); }

    void killsAtRandomMomentsChangeNothing()
    {
        Cli first(train(m_run));
        QVERIFY(first.waitUntil([&] { return fs::exists(m_run / "run.json"); }));
        signalGroup(first, SIGKILL);
        first.finish();

        Random random{1};
        for (int kills = 0; kills < 6; ++kills) {
            Cli program({"resume", m_run});
            QVERIFY(kills == 0 ? waitForMore(program, "worker", 1)
                               : waitForMore(program, "step", 1 + random.index(3)));
            QThread::usleep(random.index(40'000));
            signalGroup(program, SIGKILL);
            QCOMPARE(program.finish().status, -1);
        }
        verifyResumesToTheSameWeights();
    }

    void killsWhileSavingChangeNothing()
    {
        Cli program(train(m_run) + Words{"--checkpoint-seconds", "0"});
        for (std::size_t kills = 0; kills < 4; ++kills) {
            QVERIFY(waitForMore(program, "worker", 1) && waitForMore(program, "step", kills));
            const pid_t worker = workerOf(m_run);
            QVERIFY(program.waitUntil([&] { return isSaving(worker, m_run); }));
            kill(worker, SIGKILL);
        }
        const Outcome outcome = program.finish();
        QVERIFY2(outcome.status == 0 && outcome.json["recoveries"] == 4, outcome.errors.c_str());
        VERIFY_CONTAINS(loggedEvents(m_run, "recovery").at(0)["cause"], "was killed");
        verifyResumesToTheSameWeights();
    }

    void ctrlCAndStopSaveTheLastStep()
    {
        Cli first(train(m_run));
        QVERIFY(waitForMore(first, "step", 2));
        signalGroup(first, SIGINT);
        const Outcome interrupted = first.finish();
        QCOMPARE(interrupted.status, 0);
        QCOMPARE(interrupted.json["status"], "stopped");

        Cli second({"resume", m_run});
        QVERIFY(waitForMore(second, "step", 1));
        // Frozen, the run cannot reach its end while these other programs start.
        kill(workerOf(m_run), SIGSTOP);
        const Outcome rival = runCli({"resume", m_run});
        Cli stop({"stop", m_run});
        const bool asked = stop.waitUntil([&] { return fs::exists(m_run / "stop.request"); });
        kill(workerOf(m_run), SIGCONT);
        QVERIFY(asked);
        VERIFY_CONTAINS(rival.errors, "another program is training");
        QCOMPARE(second.finish().json["status"], "stopped");
        QCOMPARE(stop.finish().status, 0);

        verifyResumesToTheSameWeights();
        QCOMPARE(loggedEvents(m_run, "step").size(), 30U);
    }

    void anOrphanedWorkerSavesAndEnds()
    {
        Cli program(train(m_run));
        QVERIFY(waitForMore(program, "step", 1));
        kill(static_cast<pid_t>(program.pid()), SIGKILL);
        program.finish();
        verifyResumesToTheSameWeights();
        QCOMPARE(loggedEvents(m_run, "end").at(0)["status"], "stopped");
        QCOMPARE(loggedEvents(m_run, "step").size(), 30U);
    }

    void aChangedPlanIsLoggedAndKept()
    {
        Cli program(train(m_run));
        QVERIFY(waitForMore(program, "step", 1));
        signalGroup(program, SIGINT);
        program.finish();

        QCOMPARE(runCli({"resume", m_run, "--micro-batch", "5"}).status, 0);
        QCOMPARE(runCli({"resume", m_run}).status, 0);
        QCOMPARE(loggedEvents(m_run, "plan").size(), 1U);
        VERIFY_CONTAINS(loggedEvents(m_run, "plan")[0]["message"], "micro-batch from 2 to 5");
        QCOMPARE(loggedEvents(m_run, "start").back()["micro_batch"], 5);
    }
};

QTEST_GUILESS_MAIN(InterruptionTest)
#include "interruption_test.moc"
