// Precision and memory layout: their choice, the self-check and the loss scale.

#include "engine/neural/stepping/compute_mode.h"
#include "engine/neural/stepping/device_checks.h"
#include "engine/neural/stepping/memory_trace.h"
#include "engine/neural/stepping/probe.h"
#include "engine/neural/stepping/synthetic.h"
#include "engine/neural/training/mode_check.h"
#include "tests/neural/cases.h"
#include "tests/neural/rig.h"
#include "tests/neural/simulated_card.h"
#include "tests/neural/tensors.h"

#include <iostream>

namespace headroom::test {
namespace {

const ProbeConfig nano{.model = "fcos-nano", .classes = 3};
const ModelMaker makeNano = std::bind_front(buildProbeModel, nano);

std::vector<ComputeMode> modesOn(CardTraits traits, std::optional<Precision> wanted = {})
{
    traits.skipsConvolutions = true;
    return rankModes(wanted, makeNano, SimulatedMachine(4 * gibibyte, std::move(traits)));
}

void theFastestModeIsChosen()
{
    const auto withTensorCores = [](const std::string& precision, bool channelsLast) {
        return precision != "fp32" && channelsLast ? 4e11 : 1e11;
    };
    const auto withNone = [](const std::string& precision, bool channelsLast) {
        return (precision == "fp32" ? 2e11 : 1e11) / (channelsLast ? 2 : 1);
    };
    expect(modesOn({withTensorCores}).front() == ComputeMode{Precision::Bf16, true});
    expect(modesOn({withNone}) == std::vector<ComputeMode>{{Precision::Fp32, false},
                                                           {Precision::Bf16, false},
                                                           {Precision::Fp16, false}});
    expect(modesOn({withNone}, Precision::Fp16) ==
           std::vector<ComputeMode>{{Precision::Fp16, false}});
}

void aPrecisionThatGivesNanIsLeftOut()
{
    const std::vector<ComputeMode> modes = modesOn({.fp16GivesNan = true});
    expect(modes.size() == 2 &&
           std::ranges::count(modes, Precision::Fp16, &ComputeMode::precision) == 0);
    expect(contains(refusalOf([] { modesOn({.fp16GivesNan = true}, Precision::Fp16); }),
                    "self-check"));
}

void randomWeightsUnderFrozenNormsRuleNothingOut()
{
    for (const char* model : {"ssd-mobilenetv1", "dfine-n"}) {
        const SimulatedMachine machine(8 * gibibyte);
        const ModelMaker makeModel =
            std::bind_front(buildProbeModel, ProbeConfig{model, true, 1, 3});
        expect(rankModes(Precision::Fp16, makeModel, machine).size() == 1, model);
    }
}

void bothLayoutsGiveTheSameGradient()
{
    const SimulatedMachine machine;
    const auto gradientIn = [&](bool channelsLast) {
        Learner learner(
            [&] { return withMemoryFormat(makeNano(), {Precision::Fp32, channelsLast}); }, machine,
            {});
        learner.computeGradient(syntheticBatch({64, 64}, 2, 3), {.microBatch = 2});
        expect(learner.model().state().at("head.regressor.weight").is_contiguous() != channelsLast);
        return gradientOf(learner.model());
    };
    expectBelow(relativeError(gradientIn(false), gradientIn(true)), 1e-3);
}

void mixedPrecisionTakesLessMemory()
{
    for (const ProbeConfig& config : {nano, ProbeConfig{"fcos-resnet18", true, 1, 3}}) {
        const SimulatedMachine machine(4 * gibibyte, {.skipsConvolutions = true});
        Replica replica(buildProbeModel(config), machine.card());
        const Batch batch = syntheticBatch({640, 640}, 2, typicalObjects);
        const auto peakIn = [&](Precision precision) {
            return std::ranges::max(traceMemory(machine.card(), [&] {
                                        replica.pass(replica.load(batch, 0, 2), batch.stats,
                                                     {.precision = precision});
                                    }).moments);
        };
        const Bytes exact = peakIn(Precision::Fp32);
        const Bytes reduced = peakIn(Precision::Bf16);
        std::cout << std::format("{}: {} an image in bf16, and {} in fp32\n", config.model,
                                 formatBytes(reduced / 2), formatBytes(exact / 2));
        expect(reduced < exact * 3 / 4);
    }
}

void mixedPrecisionLearnsAlike()
{
    for (const Precision precision : {Precision::Bf16, Precision::Fp16}) {
        checkPrecision(Hardware::open({DeviceId::cpu()}), nano, precision, 64, 4);
        checkPrecision(SimulatedMachine(), nano, precision, 64, 4);
    }
}

void weightsThatOverflowMoveARunToTheNextMode()
{
    const SimulatedMachine machine;
    Profile profile{
        nano, {{Precision::Fp16}, {Precision::Bf16}, {Precision::Fp32}}, /*onCard=*/true};
    std::vector<std::string> notices;
    const auto hear = [&notices](const Event& event) {
        if (const auto* notice = std::get_if<NoticeEvent>(&event))
            notices.push_back(notice->message);
    };
    const std::shared_ptr<Model> model = makeNano();
    expect(verifyPrecisionOnWeights(profile, *model, machine, hear).mode().precision ==
               Precision::Fp16 &&
           notices.empty());

    // The norm that follows undoes this, if the precision can hold what is between them.
    model->state().at("backbone.conv1.weight").detach().mul_(1e6);
    const Profile other = verifyPrecisionOnWeights(profile, *model, machine, hear);
    expect(other.mode().precision == Precision::Bf16 && other.weights > 0 && notices.size() == 1);
    profile.modes.resize(1);
    expect(contains(refusalOf([&] { verifyPrecisionOnWeights(profile, *model, machine, hear); }),
                    "fp16"));
}

/// Its gradient is 200 in a layer that runs in the pass's precision, as is its loss.
struct Steep : Model {
    NamedTensors losses(const Tensor& /*images*/, std::span<const Target> /*targets*/,
                        const BatchStats& /*batch*/) override
    {
        return {
            {"only", torch::mm(weight, torch::full({1, 1}, input)).to(torch::kFloat).sum() * 200}};
    }

    std::vector<std::vector<Detection>> detect(const Tensor& /*images*/,
                                               ScoreCutoff /*cutoff*/) override
    {
        return {};
    }

    Tensor weight = register_parameter("weight", torch::ones({1, 1}));
    double input = 1;
};

void anOverflowInFp16RepeatsTheStep()
{
    const Hardware hardware = Hardware::open({DeviceId::cpu()});
    auto model = std::make_shared<Steep>();
    Learner learner([&] { return model; }, hardware, {});
    const Batch batch = syntheticBatch({32, 32}, 1, 0);
    expect(learner.computeGradient(batch, {.precision = Precision::Fp16}).norm == 200);
    Replica replica(model, *hardware.host);
    expect(passesSelfCheck(replica, Precision::Fp16));

    model->input = 1e5; // Beyond fp16 at any scale.
    expect(!passesSelfCheck(replica, Precision::Fp16) && passesSelfCheck(replica, Precision::Bf16));
    Learner overflowing([&] { return model; }, hardware, {});
    expect(overflowing.computeGradient(batch, {.precision = Precision::Fp16}).norm == 2e7);
}

void theLossScaleChangesAtACommitAndIsSaved()
{
    const Scratch scratch;
    const Hardware hardware = Hardware::open({DeviceId::cpu()});
    const ModelMaker makeModel = [] { return std::make_shared<Steep>(); };
    Learner learner(makeModel, hardware, {});
    const Batch batch = syntheticBatch({32, 32}, 1, 0);
    const Gradient gradient = learner.computeGradient(batch, {.precision = Precision::Fp16});
    expect(gradient.lossScale == 256 && learner.lossScale() == LossScale());
    learner.commit(gradient, 1e-3, 1);
    learner.commit(learner.computeGradient(batch, {.precision = Precision::Fp16}), 1e-3, 2);
    expect(learner.lossScale() == LossScale{256, 1});

    writeCheckpoint(scratch / "c", {"test", {"a"}}, learner, {});
    SafetensorsReader file(scratch / "c");
    Learner restored(makeModel, hardware, {});
    readCheckpoint(file, restored);
    expect(restored.lossScale() == learner.lossScale());

    LossScale calm{256, 499};
    calm.advance(256);
    expect(calm == LossScale{512});
}

} // namespace

std::vector<Case> modeCases()
{
    return {{"the fastest mode is chosen", theFastestModeIsChosen},
            {"a precision that gives NaN is left out", aPrecisionThatGivesNanIsLeftOut},
            {"random weights under frozen norms rule nothing out",
             randomWeightsUnderFrozenNormsRuleNothingOut},
            {"both layouts give the same gradient", bothLayoutsGiveTheSameGradient},
            {"mixed precision takes less memory", mixedPrecisionTakesLessMemory},
            {"mixed precision learns alike", mixedPrecisionLearnsAlike},
            {"weights that overflow move a run to the next mode",
             weightsThatOverflowMoveARunToTheNextMode},
            {"an overflow in fp16 repeats the step", anOverflowInFp16RepeatsTheStep},
            {"the loss scale changes at a commit and is saved",
             theLossScaleChangesAtACommitAndIsSaved}};
}

} // namespace headroom::test
