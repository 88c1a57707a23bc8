#include "tests/support/cli.h"
#include "tests/support/qt_test.h"

using namespace headroom;
using namespace headroom::test;

/// Whole trainings, judged on images that they never saw.
class AccuracyTest : public QObject {
    Q_OBJECT

    static void verifyReaches(const Path& project, const Words& settings, double leastAp50,
                              double leastAp, const char* split = "test")
    {
        const Path run = project / "run";
        const Outcome training =
            Cli(Words{"train", project, "--run", run} + settings).finish(std::chrono::hours(1));
        if (contains(training.errors, "Cannot download"))
            QSKIP(training.errors.c_str());
        QVERIFY2(training.status == 0, training.errors.c_str());

        const Json scores = runCli({"evaluate", run, "--split", split}).json;
        qInfo().noquote() << toQString(toText(training.json) + '\n' + toText(scores));
        QCOMPARE_GE(scores.at("ap50").get<double>(), leastAp50);
        QCOMPARE_GE(scores.at("ap").get<double>(), leastAp);
    }

    static void verifyDefaultsReach(const char* dataset, double leastAp50, double leastAp,
                                    const char* split = "test")
    {
        SKIP_WITHOUT_DATA();
        const Scratch scratch;
        QCOMPARE(runCli({"import", realData() / dataset, "--project", scratch.path()}).status, 0);
        verifyReaches(scratch.path(), {"--size", "320", "--epochs", "15"}, leastAp50, leastAp,
                      split);
    }

private slots:
    void sample()
    {
        const Scratch scratch;
        QCOMPARE(runCli({"sample", "--project", scratch.path()}).status, 0);
        verifyReaches(scratch.path(), {"--config", scratch / "settings.yaml"}, 0.8, 0.5);
    }

    void bccd() { verifyDefaultsReach("bccd", 0.88, 0.59); }
    void cards() { verifyDefaultsReach("cards", 0.95, 0.78); }
    void raccoon() { verifyDefaultsReach("raccoon", 0.95, 0.7, "val"); }
};

QTEST_GUILESS_MAIN(AccuracyTest)
#include "accuracy_test.moc"
