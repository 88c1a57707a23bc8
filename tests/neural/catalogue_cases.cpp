// What every model of the catalogue must do. tests/system/conformance_test.cpp has the slow part.

#include "engine/catalogue/catalogue.h"
#include "engine/metrics/agreement.h"
#include "engine/neural/models/registry.h"
#include "engine/neural/stepping/learner.h"
#include "engine/neural/stepping/probe.h"
#include "engine/neural/stepping/synthetic.h"
#include "tests/neural/cases.h"
#include "tests/neural/rig.h"
#include "tests/neural/simulated_card.h"
#include "tests/neural/tensors.h"

#include <iostream>

namespace headroom::test {
namespace {

constexpr Size canvas{96, 64};
constexpr int images = 3;

/// A target's label map shows its boxes, and ignores all else.
Batch batchOf(std::vector<Target> targets)
{
    Batch batch{canvas};
    for (Target& target : targets) {
        target.labelMap = LabelMap(canvas);
        for (const auto& [shape, label] : target.objects)
            target.labelMap.fill(shape.box, label);
        batch.stats.add(target);
    }
    batch.load = [targets, noise = syntheticBatch(canvas, images, 0)](std::int64_t index,
                                                                      const Tensor& image) {
        noise.load(index, image);
        return targets.at(static_cast<std::size_t>(index));
    };
    return batch;
}

/// With a diamond for its mask, and two keypoints of three.
Shape withParts(const Box& box)
{
    const RotatedBox diamond{box.centre(), box.width / 2, box.height / 2, 45};
    return {box,
            {Mask(std::vector<Polygon>{diamond.corners()}),
             {{box.centre(), 2}, {}, {diamond.corners().front(), 1}},
             diamond}};
}

Batch unevenBatch()
{
    return batchOf(
        {{{{withParts({5, 5, 40, 30}), 0}, {withParts({50, 20, 20, 40}), 1}, {{30, 40, 9, 9}, 2}},
          {{70, 0, 26, 16}},
          1},
         {.noiseKey = 2},
         {{{withParts({10, 8, 70, 50}), 1}}, {}, 3}});
}

std::vector<Tensor> gradientsOf(const Model& model)
{
    std::vector<Tensor> gradients;
    for (const auto& [name, parameter] : model.trainable())
        gradients.push_back(parameter.grad());
    return gradients;
}

void expectSameGradientFromEveryPlan(Learner& learner, const std::string& name)
{
    const Batch batch = unevenBatch();
    // At the start, residual branches are switched off and have no gradient.
    learner.commit(learner.computeGradient(batch, {.microBatch = images}), 1e-4, 1);
    const Gradient whole = learner.computeGradient(batch, {.microBatch = images});
    const std::vector<Tensor> opposite = at::_foreach_neg(gradientsOf(learner.model()));

    double worst = 0;
    for (const Plan& plan : {Plan{.microBatch = 1}, Plan{.microBatch = 2, .recompute = true}}) {
        expectBelow(std::abs(learner.computeGradient(batch, plan).loss / whole.loss - 1), 1e-5);
        const std::vector<Tensor> errors = gradientsOf(learner.model());
        at::_foreach_add_(errors, opposite);
        worst = std::max(worst, torch::stack(at::_foreach_norm(errors)).norm().item<double>() /
                                    whole.norm);
    }
    std::cout << std::format("{}: gradients within {:.1e}\n", name, worst);
    expectBelow(worst, 1e-4);
}

void expectFiniteLossesWithNothingToFind(Learner& learner)
{
    const Gradient empty = learner.computeGradient(batchOf({{}, {}}), {});
    expect(empty.isFinite() && empty.norm > 0 && empty.losses.at("box") == 0);

    // No anchor or proposal overlaps a speck enough, and none is judged in an ignored region.
    const Target speck{{{{40, 30, 0.01, 0.01}, 0}}};
    const Target ignored{.ignored = {Box::covering(canvas)}};
    expect(learner.computeGradient(batchOf({speck, ignored}), {}).isFinite());
    expect(learner.givesFiniteLoss());

    // A head on regions has nothing to learn from a plain box, or from points that nobody labelled.
    const Target bare{{{{10, 10, 40, 40}, 0}, {{{50, 10, 40, 40}, {.keypoints = {{}, {}}}}, 1}}};
    const Gradient ofBoxes = learner.computeGradient(batchOf({bare}), {});
    expect(ofBoxes.isFinite() && ofBoxes.losses.at("box") > 0);
    for (const char* name : {"mask", "keypoint"})
        expect(!ofBoxes.losses.contains(name) ||
                   (ofBoxes.losses.at(name) == 0 && empty.losses.at(name) == 0),
               name);
}

void expectNoLossWithAllIgnored(Learner& learner)
{
    const Gradient empty = learner.computeGradient(batchOf({{}, {}}), {});
    expect(empty.loss == 0 && empty.norm == 0 && learner.givesFiniteLoss());
}

void conforms(const CatalogueEntry& entry, bool frozenNorms, TaskKind task)
{
    static const Hardware cpu = Hardware::open({DeviceId::cpu()});
    const ModelDescription description{.name = entry.name,
                                       .classes = {"a", "b", "c"},
                                       .pretrainedBackbone = frozenNorms,
                                       .task = task,
                                       .skeletons = {{{"x", "y", "z"}}, {{"z", "w", "v"}}, {}}};
    Learner learner([&] { return buildNetwork(description); }, cpu,
                    {.optimizer = "sgd", .average = false});
    expectSameGradientFromEveryPlan(learner, entry.name);
    if (task == TaskKind::Semantic)
        expectNoLossWithAllIgnored(learner);
    else
        expectFiniteLossesWithNothingToFind(learner);

    const Tensor images = torch::randint(256, {2, canvas.height, canvas.width, 3}, torch::kByte);
    // Untrained, a second stage finds hundreds of objects, each of which costs a pass of a further
    // head.
    const ScoreCutoff cutoff{0, task == TaskKind::Boxes ? 0.0 : 1.0};
    const std::vector<Detection> found = learner.model().detect(images, cutoff).at(1);
    Agreement agreement;
    agreement.addImage(found, learner.model().detect(images.slice(0, 1), cutoff).at(0), 0,
                       {1e-3, 1e-6});
    expect(agreement.holds(), "when another image shares the pass");
    expect(!found.empty() && std::ssize(found) <= 3 * entry.maxObjects.value_or(1'000'000));
    expect(std::ranges::is_sorted(found, std::greater(), &Detection::score));
    expect(found.front().score <= 1 && std::ranges::max(found, {}, &Detection::label).label < 3);
}

ProbeConfig asUsersTrain(const CatalogueEntry& entry, TaskKind task)
{
    const bool pretrained = entry.pretrained.has_value();
    return {.model = entry.name,
            .pretrainedBackbone = pretrained,
            .freeze = pretrained ? entry.recipe.freeze : 0,
            .classes = 3,
            .devices = {DeviceId::cuda(0)},
            .task = task,
            .keypointChannels = 3};
}

/// However the card groups the images, on padded labels.
void hasTheCpusGradientOnACard(const CatalogueEntry& entry, TaskKind task)
{
    const SimulatedMachine machine(16 * gibibyte);
    const Settings settings{.optimizer = "sgd", .average = false};
    const ModelMaker makeModel = std::bind_front(buildProbeModel, asUsersTrain(entry, task));
    const Hardware cpu = Hardware::open({DeviceId::cpu()});
    Learner exact(makeModel, cpu, settings);
    const Gradient expected = exact.computeGradient(unevenBatch(), {});
    const Tensor whole = gradientOf(exact.model());

    Learner learner(makeModel, machine, settings);
    double worst = 0;
    for (const Plan& plan : {Plan{.microBatch = images, .headBatch = images},
                             Plan{.microBatch = images, .recompute = true, .headBatch = 2}}) {
        for (const auto& [name, loss] : learner.computeGradient(unevenBatch(), plan).losses)
            expect(std::abs(loss - expected.losses.at(name)) < 1e-4 * expected.loss, name);
        worst = std::max(worst, relativeError(gradientOf(learner.model()), whole));
    }
    std::cout << std::format("{}: a card's gradients within {:.1e}\n", entry.name, worst);
    // Keypoint R-CNN's gradient rests on a few points behind eight layers, where one ReLU that
    // rounds the other way moves it by up to 4e-3, in torchvision too.
    expectBelow(worst, entry.name == "keypoint-rcnn-resnet50" ? 5e-3 : 1e-3);

    const Tensor image = torch::randint(256, {1, canvas.height, canvas.width, 3}, torch::kByte);
    if (task != TaskKind::Boxes) {
        Agreement agreement;
        agreement.addImage(
            exact.model().detect(image, {0, 1}).at(0),
            learner.model().detect(image.to(machine.card().torchDevice()), {0, 1}).at(0), 1);
        expect(agreement.holds(), "in its predictions");
    }
}

void trainsAndResumesOnACard(const CatalogueEntry& entry)
{
    const SimulatedMachine machine(16 * gibibyte);
    const Profile profile{
        asUsersTrain(entry, entry.tasks.front()), {{Precision::Bf16}}, /*onCard=*/true};
    const ModelMaker makeModel = std::bind_front(buildProbeModel, profile.config);
    Rig rig({.task = entry.tasks.front(),
             .size = 64,
             .steps = 2,
             .batch = 2,
             .optimizer = "sgd",
             .average = false});
    rig.stopRequested = [&rig] { return !rig.all<StepEvent>().empty(); };
    expect(rig.train(makeModel, machine, profile).status == RunStatus::Stopped);
    rig.stopRequested = [] { return false; };
    expect(rig.train(makeModel, machine, profile).status == RunStatus::Finished);
    expect(rig.happenedAt<StepEvent>({1, 2}) && rig.happenedAt<ValidationEvent>({2}));

    const torch::NoGradGuard noGrad;
    const Tensor image = torch::randint(256, {1, canvas.height, canvas.width, 3}, torch::kByte);
    // The rig's labels are boxes, from which a segmenter learns only the background.
    expect(rig.learner->model()
               .detect(image.to(machine.card().torchDevice()), {0, tailScore})
               .at(0)
               .empty() == entry.offers(TaskKind::Semantic));
}

void hasItsListedSize(const CatalogueEntry& entry)
{
    std::int64_t count = 0;
    for (const Tensor& parameter : buildNetwork({.name = entry.name,
                                                 .classes = {"object"},
                                                 .pretrainedBackbone = entry.pretrained.has_value(),
                                                 .task = entry.tasks.front(),
                                                 .skeletons = {{{"centre"}}}})
                                       ->parameters())
        count += parameter.numel();
    expect(count == entry.footprint.parameters, std::format("({} parameters)", count));
}

} // namespace

std::vector<Case> catalogueCases()
{
    std::vector<Case> cases;
    for (const CatalogueEntry& entry : listedModels()) {
        cases.push_back({entry.name + " has its listed size", [=] { hasItsListedSize(entry); }});
        // The other tasks differ only in their heads, so the smallest model and the published ones
        // do.
        for (const TaskKind task : entry.tasks) {
            if (task == TaskKind::Boxes || (entry.name != "fcos-nano" && !findAlias(entry.name)))
                continue;
            const std::string name = entry.name + '/' + nameOf(task);
            cases.push_back(
                {name + " conforms", [=] { conforms(entry, entry.pretrained.has_value(), task); }});
            cases.push_back({name + " has the CPU's gradient on a card",
                             [=] { hasTheCpusGradientOnACard(entry, task); }});
        }
    }
    for (const CatalogueEntry& entry : catalogue()) {
        cases.push_back({entry.name + " has the CPU's gradient on a card",
                         [&] { hasTheCpusGradientOnACard(entry, entry.tasks.front()); }});
        cases.push_back({entry.name + " trains and resumes on a card",
                         [&] { trainsAndResumesOnACard(entry); }});
        if (entry.pretrained)
            cases.push_back(
                {entry.name + " conforms", [&] { conforms(entry, true, entry.tasks.front()); }});
        // The largest ones have no layer that the others lack.
        if (entry.footprint.parameters < 60'000'000)
            cases.push_back({entry.name + " conforms from scratch",
                             [&] { conforms(entry, false, entry.tasks.front()); }});
    }
    return cases;
}

} // namespace headroom::test
