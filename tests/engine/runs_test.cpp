#include "engine/jobs/event_log.h"
#include "engine/jobs/history.h"
#include "engine/planning/plan_file.h"
#include "engine/project/run_folder.h"
#include "tests/support/qt_test.h"

using namespace headroom;
using namespace headroom::test;

class RunsTest : public QObject {
    Q_OBJECT

private slots:
    void aRunKeepsItsSettingsAndLabels()
    {
        const Scratch scratch;
        Dataset dataset = smallDataset(scratch, 2, 1);
        dataset.images[0].annotations[0].shape = {{1, 2, 3, 4},
                                                  {Mask(std::vector<Polygon>{{{0.1, 0.2}}}),
                                                   {{{1, 2}, 1}},
                                                   RotatedBox{{2, 3}, 2, 1, 30}}};
        dataset.images[0].annotations[0].trackId = 7;
        dataset.images[0].annotations[0].attributes = {{"ripe", true}};
        dataset.classes[0].skeleton.names = {"tip"};
        dataset.images[0].annotations[0].crowd = true;
        const Settings settings{.size = 96, .learningRate = 1.0 / 3};
        RunFolder::create(scratch / "runs/a", settings, dataset,
                          {.project = scratch.path(), .initialWeights = scratch / "w"});

        const RunFolder run = RunFolder::open(scratch / "runs/a");
        QVERIFY(run.settings() == settings);
        QCOMPARE(run.dataset(), dataset);
        QCOMPARE(run.origin().initialWeights, scratch / "w");
        QCOMPARE(RunFolder::runsOf(scratch.path()), std::vector{run.path()});
    }

    void aRunMovesWithItsProject()
    {
        const Scratch scratch;
        const Dataset dataset{{},
                              {{.file = scratch / "old/a.png"}, {.file = scratch / "outside.png"}}};
        RunFolder::create(scratch / "old/runs/a", {}, dataset, {scratch / "old"});
        fs::rename(scratch / "old", scratch / "new");
        const Dataset moved = RunFolder::open(scratch / "new/runs/a").dataset();
        QCOMPARE(moved.images.at(0).file, scratch / "new/a.png");
        QCOMPARE(moved.images.at(1).file, scratch / "outside.png");
    }

    void aRunOverwritesNothing()
    {
        const Scratch scratch;
        const auto create = [&](const char* name) { RunFolder::create(scratch / name, {}, {}); };
        scratch.write("mine/config.yaml", "precious");
        VERIFY_REFUSED("new or empty folder", create("mine"));
        create("run");
        VERIFY_REFUSED("headroom resume", create("run"));
    }

    void newerFormatsAreRefused()
    {
        const Scratch scratch;
        const RunFolder run = RunFolder::create(scratch / "run", {}, {});
        for (const char* name :
             {"run/run.json", "run/dataset.jsonl", "run/plan.json", "run/adjustments.json"})
            scratch.write(name, R"({"version": 99})");
        VERIFY_REFUSED("run.json: a newer Headroom", RunFolder::open(run.path()));
        VERIFY_REFUSED("dataset.jsonl: a newer Headroom", run.dataset());
        VERIFY_REFUSED("plan.json: a newer Headroom", readPlanIfAny(run.planFile()));
        VERIFY_REFUSED("adjustments.json: a newer Headroom", run.adjustments());
    }

    void aResumeVoidsRepeatedSteps()
    {
        const Scratch scratch;
        const Path file = scratch / "events.jsonl";
        for (const Event& event : std::vector<Event>{
                 StartEvent{0, 9}, StepEvent{.step = 1, .loss = 1}, StepEvent{.step = 2, .loss = 2},
                 ValidationEvent{.step = 2, .best = true}, EndEvent{}, StartEvent{1, 9},
                 StepEvent{.step = 2, .loss = 3}})
            EventLog(file).append(event);
        const History history = History::read(file);
        QCOMPARE(history.steps.size(), 2U);
        QCOMPARE(history.steps[1].loss, 3.0);
        QVERIFY(!history.best());
        QVERIFY(!history.end);
    }

    void aTornLineIsCutOff()
    {
        const Scratch scratch;
        const std::string whole = toLine(WorkerEvent{7});
        const Path file = scratch.write("events.jsonl", whole + whole.substr(0, 12));
        EventLog(file).append(WorkerEvent{7});
        QCOMPARE(readFile(file), whole + whole);
    }

    void unknownLinesAreNoEvents()
    {
        for (const char* line :
             {"", "OMP: warning", "[]", R"({"event":"future"})", R"({"event":"step"})"})
            QVERIFY2(!parseEvent(line), line);
    }

    void aPlanIsStoredWhole()
    {
        const Scratch scratch;
        const Plan plan{{DeviceId::cuda(0), DeviceId::cuda(1)},
                        Precision::Bf16,
                        3,
                        true,
                        Offload::Average,
                        4,
                        2,
                        7,
                        gibibyte};
        writePlan(scratch / "plan.json", plan);
        QCOMPARE(readPlanIfAny(scratch / "plan.json"), plan);
    }
};

QTEST_GUILESS_MAIN(RunsTest)
#include "runs_test.moc"
