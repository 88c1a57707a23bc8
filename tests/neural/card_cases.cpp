#include "engine/neural/device/fault.h"
#include "engine/neural/stepping/device_checks.h"
#include "engine/neural/stepping/probe.h"
#include "engine/neural/stepping/synthetic.h"
#include "engine/system/platform.h"
#include "engine/text/json.h"
#include "tests/neural/card_report.h"
#include "tests/neural/cases.h"
#include "tests/neural/rig.h"
#include "tests/neural/simulated_card.h"
#include "tests/neural/tensors.h"

namespace headroom::test {
namespace {

const ProbeConfig nano{.model = "fcos-nano", .classes = 3};
const ModelMaker makeNano = std::bind_front(buildProbeModel, nano);

/// As `--for-card` makes it: measured on the CPU, with no card in sight.
const Profile& estimate()
{
    static const Profile profile =
        estimatedForCard(probe(nano, makeNano, Hardware::open({DeviceId::cpu()})));
    return profile;
}

void capsHold()
{
    checkCap(Hardware::open({DeviceId::cpu()}));
    checkCap(SimulatedMachine());
}

void onlyWhollyFreeSegmentsGoBack()
{
    const SimulatedMachine machine;
    const Bytes idle = machine.used();
    std::vector<Tensor> blocks(8);
    for (Tensor& block : blocks)
        block = torch::empty({5 * mebibyte},
                             torch::dtype(torch::kByte).device(machine.card().torchDevice()));
    blocks = {blocks.front(), blocks.back()};
    machine.release();
    expect(machine.used() - idle == 40 * mebibyte);
    blocks.pop_back();
    machine.release();
    expect(machine.used() - idle == 20 * mebibyte);
}

void anEstimateHoldsOnACard()
{
    const Profile& profile = estimate();
    checkForecasts(SimulatedMachine(), profile, 384);
}

void aStepRecoversOnACard()
{
    const Profile& profile = estimate();
    checkRecovery(SimulatedMachine(), profile, 384);
}

void offloadingMovesStateAndKeepsTheResult()
{
    const SimulatedMachine machine;
    const Batch batch = syntheticBatch({64, 64}, 2, 3);
    const auto trained = [&](Offload offload, Bytes copiesOnCard) {
        const Bytes before = machine.card().tensorBytes();
        Learner learner(makeNano, machine, {.optimizer = "adamw"});
        for (int step = 1; step <= 3; ++step) {
            learner.setOffload(step == 2 ? Offload::Off : offload);
            learner.commit(learner.computeGradient(batch, {}), 1e-3, step);
        }
        const Bytes onCard = machine.card().tensorBytes() - before;
        expect(onCard / static_cast<Bytes>(gradientOf(learner.model()).nbytes()) == copiesOnCard);
        const Tensor own = flattened(learner.model().trainable());
        const ModelEma::Applied averaged(learner.average());
        return torch::cat({own, flattened(learner.model().trainable())});
    };
    const Tensor expected = trained(Offload::Off, 5);
    expect(trained(Offload::Average, 4).equal(expected));
    expect(trained(Offload::All, 2).equal(expected));
}

void aRunGivesWayToAnotherProgramAndComesBack()
{
    const Profile& profile = estimate();
    const SimulatedMachine machine(gibibyte);
    Rig rig({.size = 256, .steps = 15, .validateEvery = 99});
    rig.onEvent = [&](const Event& event) {
        if (const auto* step = std::get_if<StepEvent>(&event))
            machine.card().setForeignBytes(step->step == 1 || step->step == 2 ? 380 * mebibyte : 0);
    };
    expect(rig.train(makeNano, machine, profile).status == RunStatus::Finished);
    const std::vector<StepEvent> steps = rig.all<StepEvent>();
    expect(steps.front().microBatch == 8 && steps[1].microBatch < 8 &&
           steps.back().microBatch == 8);
    expect(steps[1].memory <= gibibyte - 380 * mebibyte && rig.all<PlanEvent>().size() == 2);
}

void withNothingLeftARunSavesAndEnds()
{
    const Profile& profile = estimate();
    const SimulatedMachine machine(gibibyte);
    Rig rig({.size = 640, .steps = 3, .batch = 2, .validateEvery = 99});
    rig.onEvent = [&](const Event& event) {
        if (std::holds_alternative<StepEvent>(event) && rig.all<StepEvent>().size() == 1)
            machine.card().setForeignBytes(470 * mebibyte);
    };
    const std::optional<Error> error = errorOf([&] { rig.train(makeNano, machine, profile); });
    expect(error && error->kind() == Error::Kind::OutOfMemory &&
           contains(error->what(), "at step 2"));
    expect(rig.happenedAt<CheckpointEvent>({1}));

    machine.card().setForeignBytes(0);
    machine.setLimit(machine.supply());
    expect(rig.train(makeNano, machine, profile).status == RunStatus::Finished &&
           rig.happenedAt<StepEvent>({1, 2, 3}));
}

void aSpillIsReportedOnce()
{
    const Profile& profile = estimate();
    const SimulatedMachine machine;
    std::vector<std::string> notices;
    BudgetEnforcer enforcer(
        {Planner(profile, {.canvas = {64, 64}}, {}), machine.supply()}, machine, [](const Plan&) {},
        [&notices](const Event& event) {
            notices.push_back(std::get<NoticeEvent>(event).message);
        });
    const VideoMemory overBudget{.budget = gibibyte, .usage = gibibyte + 200 * mebibyte};
    const VideoMemory full{.budget = gibibyte, .usage = gibibyte};
    for (const Bytes spilled : {full.spilledOf(gibibyte / 2), overBudget.spilledOf(0), mebibyte,
                                100 * mebibyte, Bytes{0}, full.spilledOf(2 * gibibyte)}) {
        machine.card().setSpilled(spilled);
        enforcer.follow();
    }
    expect(notices.size() == 2 && contains(notices[0], "spilled 200 MiB") &&
           contains(notices[1], "1.00 GiB"));
}

void aSecondMissingEngineSavesTheRun()
{
    struct Stuck : Model {
        NamedTensors losses(const Tensor& /*images*/, std::span<const Target> /*targets*/,
                            const BatchStats& /*batch*/) override
        {
            TORCH_CHECK(!torch::GradMode::is_enabled() || ++passes < 3, "unable to find an engine");
            return {{"only", weight.sum()}};
        }

        std::vector<std::vector<Detection>> detect(const Tensor& /*images*/,
                                                   ScoreCutoff /*cutoff*/) override
        {
            return {};
        }

        Tensor weight = register_parameter("weight", torch::zeros({1}));
        int passes = 0;
    };
    const SimulatedMachine machine;
    Rig rig({.size = 64, .steps = 5, .batch = 1, .validateEvery = 99});
    const std::optional<Error> error =
        errorOf([&] { rig.train([] { return std::make_shared<Stuck>(); }, machine); });
    expect(error && contains(error->what(), "engine") && rig.happenedAt<CheckpointEvent>({2}));
}

void workspacesStayOutOfTheFit()
{
    ProbeConfig exact = nano;
    exact.precision = Precision::Fp32;
    const SimulatedMachine machine;
    const Profile onCard = probe(exact, makeNano, machine);
    // Both are extrapolated a long way, from inputs whose workspaces are larger than their maps.
    constexpr std::int64_t pixels = std::int64_t{16} * 640 * 640;
    expectBelow(std::abs(static_cast<double>(onCard.plain.peakAt(pixels)) /
                             static_cast<double>(estimate().plain.peakAt(pixels)) -
                         1),
                0.15);
    checkForecasts(machine, onCard, 384);
}

void theReportCoversEachCheck()
{
    const SimulatedMachine machine(2 * gibibyte);
    const ReportScope scope{.models = {"fcos-nano"},
                            .side = 256,
                            .batch = 4,
                            .caps = {gibibyte, 4 * gibibyte},
                            .steps = 3,
                            .pytorchImagesPerSecond = 1e6,
                            .segments = false};
    std::vector<CheckResult> results = checkCard(machine, scope, [](const CheckResult&) {});
    const Json report = Json::parse(reportAsJson(machine, results));
    expect(report.at("passed") == true && report.at("checks").size() == 9, report.dump(2));
    expect(report["checks"][1].contains("seconds_in_fp16_channels_first"));
    expect(report["checks"][2].at("meets_goal") == false);
    expect(report["checks"][7].at("peak_bytes") > SimulatedCard::context);
    expect(report["checks"][8].at("outcome") == "skipped");

    results.push_back(
        {"a check", {}, "failed", "a \"quoted\"\\ line\n", {{"error", std::nan("")}}});
    const Json failed = Json::parse(reportAsJson(machine, results));
    expect(failed.at("passed") == false && failed["checks"][9].at("error").is_null());
}

} // namespace

std::vector<Case> cardCases()
{
    return {{"caps hold", capsHold},
            {"only wholly free segments go back", onlyWhollyFreeSegmentsGoBack},
            {"an estimate holds on a card", anEstimateHoldsOnACard},
            {"a step recovers on a card", aStepRecoversOnACard},
            {"offloading moves state and keeps the result", offloadingMovesStateAndKeepsTheResult},
            {"a run gives way to another program and comes back",
             aRunGivesWayToAnotherProgramAndComesBack},
            {"with nothing left a run saves and ends", withNothingLeftARunSavesAndEnds},
            {"a spill is reported once", aSpillIsReportedOnce},
            {"a second missing engine saves the run", aSecondMissingEngineSavesTheRun},
            {"the report covers each check", theReportCoversEachCheck},
            {"workspaces stay out of the fit", workspacesStayOutOfTheFit}};
}

} // namespace headroom::test
