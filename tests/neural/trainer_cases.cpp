#include "tests/neural/cases.h"
#include "tests/neural/rig.h"

namespace headroom::test {
namespace {

/// One weight that falls at every update. A test decides when its loss is NaN and what it finds.
class ScriptedModel : public Model {
public:
    NamedTensors losses(const Tensor& /*images*/, std::span<const Target> /*targets*/,
                        const BatchStats& /*batch*/) override
    {
        const bool training = torch::GradMode::is_enabled();
        passes += training ? 1 : 0;
        return {{"only", weight.sum() * (isBroken(passes, training) ? std::nan("") : 1)}};
    }

    std::vector<std::vector<Detection>> detect(const Tensor& images,
                                               ScoreCutoff /*cutoff*/) override
    {
        return {static_cast<std::size_t>(images.size(0)), finds(passes)};
    }

    Tensor weight = register_parameter("weight", torch::zeros({1}));
    int passes = 0;
    std::function<bool(int pass, bool training)> isBroken = [](int, bool) { return false; };
    std::function<std::vector<Detection>(int pass)> finds = [](int) {
        return std::vector<Detection>();
    };
};

/// A step is half an epoch.
struct ScriptedRig : Rig {
    explicit ScriptedRig(const Settings& given)
        : Rig(withOverrides(given, {{"size", "128"}, {"batch", "2"}}))
    {
    }

    EndEvent train()
    {
        return Rig::train([this] { return model; }, hardware);
    }

    TrainingState positionIn(const Path& checkpoint) const
    {
        SafetensorsReader file(checkpoint);
        Learner reader([] { return std::make_shared<ScriptedModel>(); }, hardware, settings);
        return readCheckpoint(file, reader);
    }

    Hardware hardware = Hardware::open({DeviceId::cpu()});
    std::shared_ptr<ScriptedModel> model = std::make_shared<ScriptedModel>();
};

void validatesEachEpochAndAtTheEnd()
{
    ScriptedRig rig({.steps = 5});
    const EndEvent end = rig.train();
    expect(end.status == RunStatus::Finished && end.steps == 5);
    expect(rig.happenedAt<ValidationEvent>({2, 4, 5}) &&
           rig.happenedAt<CheckpointEvent>({2, 4, 5}));
}

void savesByTheClockBetweenValidations()
{
    ScriptedRig rig({.steps = 3, .validateEvery = 100, .checkpointSeconds = 0});
    rig.train();
    expect(rig.happenedAt<CheckpointEvent>({1, 2, 3, 3}));
}

void keepsTheBestAndEndsWhenPatienceRunsOut()
{
    ScriptedRig rig({.epochs = 20, .patience = 2, .warmup = 0});
    const Annotation& truth = rig.dataset.images.back().annotations.front();
    const Detection hit{truth.shape.box, rig.dataset.labelOf(truth.classId), 1};
    rig.model->finds = [&](int pass) { return std::vector(pass == 4 ? 1 : 0, hit); };
    const EndEvent end = rig.train();
    expect(end.status == RunStatus::Finished && end.steps == 8 && contains(end.message, "early"));
    expect(rig.positionIn(rig.run.bestCheckpoint()).step == 4);
    expect(rig.train().steps == 8 && rig.model->passes == 8);
}

void aStopBeforeAValidationLeavesItDue()
{
    ScriptedRig rig({.steps = 4});
    rig.stopRequested = [&] { return rig.model->passes == 2; };
    expect(rig.train().status == RunStatus::Stopped && rig.happenedAt<ValidationEvent>({}));
    rig.stopRequested = [] { return false; };
    expect(rig.train().status == RunStatus::Finished);
    expect(rig.happenedAt<ValidationEvent>({2, 4}) && rig.happenedAt<StepEvent>({1, 2, 3, 4}));
}

void aNonFiniteLossSkipsItsStep()
{
    ScriptedRig rig({.steps = 6});
    rig.model->isBroken = [](int pass, bool training) {
        return training && (pass == 2 || pass == 6);
    };
    expect(rig.train().status == RunStatus::Finished && rig.happenedAt<SkipEvent>({2, 6}));
    const TrainingState last = rig.positionIn(rig.run.lastCheckpoint());
    expect(last.step == 6 && last.updates == 4 && rig.model->weight.item<double>() < 0);
}

void divergenceEndsWithAdviceAndASoundCheckpoint()
{
    for (const int steps : {5, 50}) {
        ScriptedRig rig({.steps = steps, .checkpointSeconds = 0});
        // The update of step 3 ruins the weights, though that step's own loss is still finite.
        rig.model->isBroken = [](int pass, bool training) { return pass >= (training ? 4 : 3); };
        const std::string message = errorOf([&] { rig.train(); }).value().what();
        expect(contains(message, "keeps step 2") && contains(message, "--learning-rate"), message);
        expect(rig.positionIn(rig.run.lastCheckpoint()).step == 2);
        expect(rig.model->passes == std::min(steps, 13));
    }
}

void aVanishedImageCostsNoStep()
{
    ScriptedRig rig({.steps = 4});
    fs::remove(rig.dataset.images.back().file);
    const EndEvent end = rig.train();
    expect(end.status == RunStatus::Finished && rig.happenedAt<LostImageEvent>({2}));
    expect(end.lostImages == std::vector{rig.dataset.images.back().file});
}

/// It finds the val image's first object at the first validation, and never again.
void makeLuckyOnce(ScriptedRig& rig)
{
    const Annotation& truth = rig.dataset.images.back().annotations.front();
    rig.model->finds = [hit = Detection{truth.shape.box, rig.dataset.labelOf(truth.classId), 1}](
                           int pass) { return std::vector(pass == 2 ? 1 : 0, hit); };
}

void aSmallValSplitNeitherEndsARunNorKeepsALuckyCheckpoint()
{
    ScriptedRig rig({.epochs = 30, .warmup = 0});
    makeLuckyOnce(rig);
    expect(rig.train().steps == 60 && rig.all<ValidationEvent>().front().metrics.primary() > 0);
    expect(rig.positionIn(rig.run.bestCheckpoint()).step == 60);
}

void theBestOfAnotherSizeIsReplaced()
{
    ScriptedRig rig({.epochs = 2, .patience = 9});
    makeLuckyOnce(rig);
    rig.onEvent = [&rig](const Event& event) {
        if (std::holds_alternative<ValidationEvent>(event))
            rig.run.addAdjustments({{"size", "96"}});
    };
    rig.train();
    expect(ModelDescription::of(SafetensorsReader(rig.run.bestCheckpoint())).view.size == 96);
}

} // namespace

std::vector<Case> trainerCases()
{
    return {
        {"validates each epoch and at the end", validatesEachEpochAndAtTheEnd},
        {"saves by the clock between validations", savesByTheClockBetweenValidations},
        {"keeps the best and ends when patience runs out", keepsTheBestAndEndsWhenPatienceRunsOut},
        {"a stop before a validation leaves it due", aStopBeforeAValidationLeavesItDue},
        {"a non-finite loss skips its step", aNonFiniteLossSkipsItsStep},
        {"divergence ends with advice and a sound checkpoint",
         divergenceEndsWithAdviceAndASoundCheckpoint},
        {"a small val split neither ends a run nor keeps a lucky checkpoint",
         aSmallValSplitNeitherEndsARunNorKeepsALuckyCheckpoint},
        {"the best of another size is replaced", theBestOfAnotherSizeIsReplaced},
        {"a vanished image costs no step", aVanishedImageCostsNoStep}};
}

} // namespace headroom::test
