#include "engine/commands/prediction/predict.h"
#include "engine/commands/training/training.h"
#include "tests/support/qt_test.h"

#include <csignal>
#include <fstream>

using namespace headroom;
using namespace headroom::test;
using namespace std::chrono_literals;

/// The worker that stays up between predictions.
class SessionTest : public QObject {
    Q_OBJECT

    Scratch m_scratch;
    Path m_project = smallProject(m_scratch);
    Path m_run = m_scratch / "run";

    void train(const Path& run, int seed, const EventSink& sink = [](const Event&) {})
    {
        const Settings settings{
            .model = "fcos-nano", .size = 64, .steps = 2, .batch = 2, .seed = seed};
        QCOMPARE(trainRun(m_project, run, settings, {}, sink).status, RunStatus::Finished);
    }

    std::vector<Detection> lastOf(PredictionSession& session, const Monitor& monitor = {},
                                  std::size_t repeats = 1) const
    {
        std::vector<Detection> last;
        predictEach(
            session,
            {session.findModel(m_run, {}), std::vector(repeats, m_scratch / "images"), {0.001}},
            monitor, [&last](const FrameResult& result) { last = result.detections; });
        return last;
    }

    static bool isAlive(std::int64_t pid) { return ::kill(static_cast<pid_t>(pid), 0) == 0; }

private slots:
    void initTestCase()
    {
        // Sessions make way for the user's trainings, which would include those of other tests.
        qputenv("HEADROOM_CACHE", toUtf8(m_scratch / "cache").c_str());
        train(m_run, 1);
    }

    void aSecondRequestNeitherStartsAWorkerNorReadsTheWeights()
    {
        PredictionSession session;
        const std::vector<Detection> first = lastOf(session);
        const std::optional<std::int64_t> pid = session.workerPid();
        QVERIFY(pid && !first.empty());

        // Damage that neither the size nor the time shows would fail any check or load.
        const Path file = m_run / "best.safetensors";
        const fs::file_time_type written = fs::last_write_time(file);
        fs::copy_file(file, m_scratch / "sound");
        std::fstream(file, std::ios::in | std::ios::out | std::ios::binary)
                .seekp(-4096, std::ios::end)
            << std::string(4096, '\xFF');
        fs::last_write_time(file, written);
        const std::vector<Detection> second = lastOf(session);
        fs::rename(m_scratch / "sound", file);
        QVERIFY(second == first && session.workerPid() == pid);
    }

    void aNewCheckpointIsLoaded()
    {
        train(m_scratch / "other", 2);
        PredictionSession session;
        const std::vector<Detection> before = lastOf(session);
        fs::rename(m_scratch / "other/best.safetensors", m_run / "best.safetensors");
        PredictionSession fresh;
        QVERIFY(lastOf(session) != before && lastOf(session) == lastOf(fresh));
    }

    void aCancelledRequestLeavesNothingInTheNext()
    {
        PredictionSession session;
        const std::vector<Detection> expected = lastOf(session);
        const std::optional<std::int64_t> pid = session.workerPid();
        bool hasBegun = false;
        const Monitor impatient{.progress = [&](const Progress& now) { hasBegun = now.done > 0; },
                                .stopRequested = [&] { return hasBegun; }};
        QCOMPARE(errorOf([&] { lastOf(session, impatient); }).value().kind(),
                 Error::Kind::Cancelled);
        QVERIFY(lastOf(session) == expected && session.workerPid() == pid);
    }

    void anIdleWorkerEnds()
    {
        PredictionSession session(500ms);
        lastOf(session);
        const std::int64_t pid = session.workerPid().value();
        QTRY_VERIFY_WITH_TIMEOUT(!session.workerPid() && !isAlive(pid), 60'000);
        QVERIFY(!lastOf(session).empty());
    }

    void aWorkerHasEndedBeforeATrainingStarts()
    {
        PredictionSession session(1h);
        lastOf(session);
        const std::int64_t pid = session.workerPid().value();
        bool overlapped = false;
        train(m_scratch / "later", 3,
              [&](const Event&) { overlapped = overlapped || isAlive(pid); });
        QVERIFY(!overlapped && !session.workerPid());
    }

    void aWorkerThatDiedIsReplaced()
    {
        PredictionSession session;
        const std::vector<Detection> expected = lastOf(session);
        ::kill(static_cast<pid_t>(session.workerPid().value()), SIGKILL);
        QVERIFY(lastOf(session) == expected);

        const Monitor killer{.progress = [&session](const Progress& now) {
            if (now.done == 1)
                ::kill(static_cast<pid_t>(session.workerPid().value()), SIGKILL);
        }};
        QCOMPARE(errorOf([&] { lastOf(session, killer, 200); }).value().kind(),
                 Error::Kind::WorkerLost);
        QVERIFY(lastOf(session) == expected);
    }
};

QTEST_GUILESS_MAIN(SessionTest)
#include "session_test.moc"
