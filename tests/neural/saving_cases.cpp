#include "engine/neural/stepping/probe.h"
#include "engine/neural/stepping/synthetic.h"
#include "engine/planning/plan_file.h"
#include "tests/neural/cases.h"
#include "tests/neural/rig.h"
#include "tests/neural/simulated_card.h"

namespace headroom::test {
namespace {

const ModelMaker makeNano =
    std::bind_front(buildProbeModel, ProbeConfig{.model = "fcos-nano", .classes = 3});
const ModelDescription description{"fcos-nano", {"a", "b", "c"}};

void takeAStep(Learner& learner)
{
    learner.commit(learner.computeGradient(syntheticBatch({64, 64}, 1, 3), {}), 1e-3, 1);
}

void aSnapshotLeavesACardInAFewCopies()
{
    const Scratch scratch;
    const SimulatedMachine machine;
    Learner learner(makeNano, machine, {});
    takeAStep(learner);
    for (const Offload offload : {Offload::Off, Offload::Average, Offload::All}) {
        learner.setOffload(offload);
        machine.card().takeCounts();
        machine.card().takeTensorPeak();
        const CheckpointSnapshot snapshot(description, learner, {});
        const std::int64_t syncs = machine.card().takeCounts().syncs;
        expect(syncs > 0 && syncs <= 2 + checkpointBytes(learner) / snapshotPiece,
               std::to_string(syncs));
        expect(machine.card().takeTensorPeak() - machine.card().tensorBytes() <= 2 * snapshotPiece);

        snapshot.write(scratch / "copied");
        writeCheckpoint(scratch / "direct", description, learner, {});
        expect(readFile(scratch / "copied") == readFile(scratch / "direct"));
    }
}

/// A checkpointer whose plan saves in the background.
struct Saving : Rig {
    Saving() : Rig({}) { learner.emplace(makeNano, hardware, settings); }

    Hardware hardware = Hardware::open({DeviceId::cpu()});
    EventSink log = [this](const Event& event) { events.push_back(event); };
    SupervisorLink link{log, [] { return Control(); }};
    BudgetEnforcer enforcer{
        {{{}, {.canvas = {64, 64}}, settings}, hardware.supply(), Plan{.backgroundSave = true}},
        hardware,
        [](const Plan&) {},
        log};
};

void aBackgroundSaveKeepsItsMomentAndIsReportedOnceOnDisk()
{
    Saving rig;
    Checkpointer checkpointer(rig.run, rig.link, rig.enforcer, description, *rig.learner, {});
    const TrainingState position{.step = 5};
    writeCheckpoint(rig.scratch / "expected", description, *rig.learner, position);

    expect(checkpointer.writeBest(position) && checkpointer.writeLast(position));
    takeAStep(*rig.learner);
    expect(rig.events.empty() && checkpointer.saved().step == 0 && checkpointer.latest().step == 5);
    expect(checkpointer.finish() && rig.happenedAt<CheckpointEvent>({5}));
    for (const Path& file : {rig.run.bestCheckpoint(), rig.run.lastCheckpoint()})
        expect(readFile(file) == readFile(rig.scratch / "expected"));
}

void lastNeverOvertakesABestThatFailed()
{
    Saving rig;
    Checkpointer checkpointer(rig.run, rig.link, rig.enforcer, description, *rig.learner, {});
    createFolder(rig.run.bestCheckpoint() / "in the way");
    expect(checkpointer.writeBest({.step = 5}) && checkpointer.writeLast({.step = 5}));
    expect(errorOf([&] { checkpointer.finish(); }).has_value());
    expect(errorOf([&] { checkpointer.writeLast({.step = 6}); }).has_value());
    expect(!fs::exists(rig.run.lastCheckpoint()) && rig.events.empty());

    fs::remove_all(rig.run.bestCheckpoint());
    expect(checkpointer.writeLast({.step = 6}) && checkpointer.finish());
    expect(fs::exists(rig.run.bestCheckpoint()) && rig.happenedAt<CheckpointEvent>({5, 6}));
}

void aRunEndsTheSameHoweverItSaves()
{
    const auto filesOf = [](const Plan& plan) {
        Rig rig({.size = 64, .steps = 5, .batch = 2});
        writePlan(rig.run.planFile(), plan);
        const Hardware hardware = Hardware::open({DeviceId::cpu()});
        expect(rig.train(makeNano, hardware).status == RunStatus::Finished);
        expect(readPlanIfAny(rig.run.planFile()) == plan &&
               rig.happenedAt<CheckpointEvent>({2, 4, 5}));
        rig.learner.reset();
        return readFile(rig.run.bestCheckpoint()) + readFile(rig.run.lastCheckpoint());
    };
    expect(filesOf({}) ==
           filesOf({.cache = gibibyte / 16, .validationDepth = 2, .backgroundSave = true}));
}

} // namespace

std::vector<Case> savingCases()
{
    return {{"a snapshot leaves a card in a few copies", aSnapshotLeavesACardInAFewCopies},
            {"a background save keeps its moment and is reported once on disk",
             aBackgroundSaveKeepsItsMomentAndIsReportedOnceOnDisk},
            {"last never overtakes a best that failed", lastNeverOvertakesABestThatFailed},
            {"a run ends the same however it saves", aRunEndsTheSameHoweverItSaves}};
}

} // namespace headroom::test
