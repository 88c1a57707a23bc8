#include "engine/system/files.h"
#include "tests/support/qt_test.h"
#include "tests/support/scenes.h"
#include "tests/support/watched_run.h"

#include <sys/resource.h>

#include <csignal>

using namespace headroom;
using namespace headroom::test;

namespace {

/// To the worker, a limit on the size of its files is a full disk.
bool limitFiles(int worker, rlim_t size)
{
    const rlimit limit{size, RLIM_INFINITY};
    return prlimit(worker, RLIMIT_FSIZE, &limit, nullptr) == 0;
}

} // namespace

/// What happens to a live run from outside.
class RecoveryTest : public QObject {
    Q_OBJECT

    Scratch m_scratch;
    Path m_project = importScenes(m_scratch);
    Path m_run;

    Words train(const char* steps) const
    {
        return {"train", m_project, "--run", m_run,     "--model", "fcos-nano", "--size",
                "96",    "--batch", "4",     "--steps", steps,     "--device",  "cpu"};
    }

    bool waitFor(Cli& program, const char* kind, std::size_t count = 1) const
    {
        return program.waitUntil([&] { return loggedEvents(m_run, kind).size() >= count; });
    }

private slots:
    void init() { m_run = m_scratch / QTest::currentTestFunction(); }

    void aWorkerThatHangsIsReplaced()
    {
        Cli program(train("20") + Words{"--hang-seconds", "8"});
        QVERIFY(waitFor(program, "step", 4));
        kill(workerOf(m_run), SIGSTOP);
        const Outcome outcome = program.finish();
        QVERIFY2(outcome.status == 0 && outcome.json["recoveries"] == 1 &&
                     outcome.json["steps"] == 20,
                 outcome.errors.c_str());
        VERIFY_CONTAINS(loggedEvents(m_run, "recovery").at(0)["cause"], "no progress");
    }

    void restartsAreBoundedAndBlameNoMemory()
    {
        Cli program(train("9999") + Words{"--validate-every", "9999"});
        QVERIFY(waitFor(program, "step"));
        for (std::size_t workers = 1; waitFor(program, "worker", workers); ++workers)
            kill(workerOf(m_run), SIGKILL);
        const Outcome outcome = program.finish();
        QVERIFY2(outcome.status == 1 && outcome.json["recoveries"] == 5 &&
                     !contains(outcome.errors, "memory"),
                 outcome.errors.c_str());
        QVERIFY(fs::exists(m_run / "last.safetensors") &&
                loggedEvents(m_run, "end").at(0)["status"] == "failed");
    }

    void aFullDiskPausesAndKeepsTheCheckpoint()
    {
        Cli program(train("30"));
        QVERIFY(waitFor(program, "checkpoint"));
        QVERIFY(limitFiles(workerOf(m_run), 1'000'000));
        QVERIFY(waitFor(program, "pause"));
        QCOMPARE(runCli({"evaluate", m_run / "last.safetensors"}).status, 0);

        QVERIFY(limitFiles(workerOf(m_run), RLIM_INFINITY));
        const Outcome outcome = program.finish();
        QVERIFY2(outcome.json["status"] == "finished" && contains(outcome.errors, "is full"),
                 outcome.errors.c_str());
        QCOMPARE(loggedEvents(m_run, "step").size(), 30U);
    }

    void aPausedRunCanBeStopped()
    {
        Cli program(train("30"));
        QVERIFY(waitFor(program, "step") && limitFiles(workerOf(m_run), 1'000'000) &&
                waitFor(program, "pause"));
        const Outcome stopped = runCli({"stop", m_run});
        QCOMPARE(stopped.status, 0);
        VERIFY_CONTAINS(stopped.errors, "could not be saved");
        VERIFY_CONTAINS(program.finish().json["message"], "could not be saved");
        QCOMPARE(runCli({"resume", m_run}).json["status"], "finished");
    }

    void adjustChangesALiveRunAndLasts()
    {
        Cli program(train("9999"));
        QVERIFY(waitFor(program, "step"));
        QCOMPARE(runCli({"adjust", m_run, "--memory", "50MiB"}).status, 3);
        const Outcome adjusted = runCli({"adjust", m_run, "--memory", "1GiB", "--micro-batch", "3",
                                         "--batch", "16", "--size", "64"});
        VERIFY_CONTAINS(adjusted.json["message"], "learning rate is rescaled");
        QVERIFY(waitFor(program, "adjust"));
        const auto from = loggedEvents(m_run, "adjust").at(0)["step"].get<std::size_t>();
        QVERIFY(waitFor(program, "step", from));
        QCOMPARE(runCli({"stop", m_run}).status, 0);

        const std::vector<Json> steps = loggedEvents(m_run, "step");
        const Json& step = steps.at(from - 1);
        QVERIFY(step["micro_batch"] == 3 && step["budget_bytes"] == gibibyte &&
                steps.at(from - 2)["micro_batch"] == 4);
        QCOMPARE(step["epoch"].get<double>() - steps.at(from - 2)["epoch"].get<double>(),
                 16.0 / 12);
        VERIFY_CONTAINS(readFile(m_run / "last.safetensors", 100'000), "size\\\":64");
        QCOMPARE(runCli({"adjust", m_run, "--batch", "2"}).status, 2);
        QCOMPARE(runCli({"resume", m_run, "--memory", "50MiB"}).status, 3);

        Cli resumed({"resume", m_run});
        QVERIFY(waitFor(resumed, "step", steps.size() + 1));
        QCOMPARE(runCli({"stop", m_run}).status, 0);
        QCOMPARE(loggedEvents(m_run, "step").back()["budget_bytes"], gibibyte);
    }
};

QTEST_GUILESS_MAIN(RecoveryTest)
#include "recovery_test.moc"
