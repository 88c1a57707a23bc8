#include "engine/neural/boxes/box_ops.h"
#include "engine/neural/layers/head_groups.h"
#include "engine/neural/models/dfine/denoising.h"
#include "engine/neural/models/dfine/edge_distribution.h"
#include "engine/neural/models/fcos/orientation.h"
#include "engine/neural/models/rcnn/box_head.h"
#include "engine/neural/models/registry.h"
#include "engine/neural/training/checkpoint.h"
#include "engine/neural/training/initial_network.h"
#include "engine/neural/weights/loading.h"
#include "tests/neural/cases.h"
#include "tests/neural/tensors.h"
#include "tests/support/fixtures.h"

#include <numbers>

namespace headroom::test {
namespace {

using namespace dfine;
using namespace rcnn;

Tensor corners(const std::vector<Box>& boxes)
{
    return toCorners(boxes);
}

Target crowdOf(int objects, double side)
{
    Target target;
    for (int index = 0; index < objects; ++index)
        target.objects.push_back(
            {{side * index / objects, 0.25 * side, side / 500, side / 10}, index % 3});
    return target;
}

void groupsGiveTheUsualGradient()
{
    const Tensor input = torch::randn({3, 4}).requires_grad_();
    const Tensor weight = torch::randn({4}).requires_grad_();
    const std::vector<Target> targets{{.noiseKey = 1}, {.noiseKey = 2}, {.noiseKey = 3}};
    const auto ofGroup = [&](const std::vector<Tensor>& parts, std::span<const Target> own) {
        const Tensor keys = torch::arange(own.front().noiseKey, own.back().noiseKey + 1);
        return NamedTensors{{"a", ((parts[0] * weight).square().sum(1) * keys).sum()},
                            {"b", parts[0].sum()}};
    };
    const auto gradients = [&] {
        const NamedTensors terms = sumOverGroups({input.sin()}, targets, ofGroup);
        (totalOf(terms) * 8).backward();
        return torch::cat({std::exchange(input.mutable_grad(), {}).flatten(),
                           std::exchange(weight.mutable_grad(), {}), terms.at("a").view(1)});
    };
    const Tensor expected = gradients();
    for (const int headBatch : {1, 2, 3}) {
        const PassScope scope({.lossScale = 8, .headBatch = headBatch});
        expectBelow(relativeError(gradients(), expected), 1e-6);
    }
}

void everyObjectGetsItsBestAnchor()
{
    const Tensor anchors = corners({{0, 0, 10, 10}, {10, 0, 10, 10}, {40, 0, 10, 10}});
    const Target target{{{{0, 0, 13, 10}}, {{14, 4, 2, 2}}}, {{38, 0, 20, 20}}};
    const AnchorMatch match =
        matchAnchors(anchors, PaddedTargets::of(std::vector{Target(), target}, torch::kCPU));
    expectBelow(relativeError(match.iou[1], torch::tensor({10.0 / 13, 0.15, 0.0})), 1e-6);
    expect(match.object[1].slice(0, 0, 2).equal(torch::arange(2)));
    expect(match.isBest[1].equal(torch::tensor({true, true, false})));
    expect(match.ignored[1].equal(~match.isBest[1]));
    // The first image has nothing but padding.
    expect(!(match.isBest[0] | match.ignored[0] | (match.iou[0] > 0)).any().item<bool>());
}

void codingABoxCanBeUndone()
{
    const Tensor boxes = corners({{3, 4, 50, 20}, {100, 90, 4, 9}});
    const Tensor anchors = corners({{0, 0, 32, 32}, {90, 80, 16, 32}});
    const BoxCoder coder{10, 5};
    expectBelow(relativeError(coder.decode(coder.encode(boxes, anchors), anchors), boxes), 1e-6);

    const Tensor wanted = toCentres(corners({{0.21, 0.33, 0.3, 0.17}}));
    const Tensor reference = toCentres(corners({{0.2, 0.3, 0.25, 0.25}}));
    expectBelow(
        relativeError(expectedBoxes(edgeTargets(wanted, reference).log(), reference), wanted),
        1e-5);
}

void regionsAreAQuarterPositiveUnlessOneKindRunsOut()
{
    Random random{0};
    const Tensor far = corners(std::vector<Box>(200, {0, 900, 50, 50}));
    const auto counts = [&](const Tensor& proposals, int objects) {
        const SampledRois sample = SampledRois::draw(
            {&proposals, 1}, std::vector{crowdOf(objects, 1000)}, 64, {&random, 1});
        return std::pair<int, int>(sample.objects.size(0), sample.boxes.size(0));
    };
    expect(counts(far, 100) == std::pair(16, 64));
    expect(counts(far, 2) == std::pair(2, 64));
    expect(counts(far, 0) == std::pair(0, 64));
    expect(counts(far.slice(0, 0, 4), 100) == std::pair(60, 64));
}

void aRectanglesCodeHasNoJumpAndGivesItBack()
{
    const auto codeOf = [](const RotatedBox& box) {
        return fcos::orientationOf(
            fcos::rotatedBoxesOf(std::vector{Target{{{Shape::of(box)}}}}, 1));
    };
    for (const double width : {10.0, 10.1, 40.0}) {
        for (int degrees = -180; degrees <= 180; degrees += 15) {
            const RotatedBox box{{50, 60}, width, 10, 1.0 * degrees};
            expect(
                codeOf(box).allclose(codeOf({box.centre, 10, width, box.degrees + 90}), 0, 1e-4));
            expect(
                codeOf(box).allclose(codeOf({box.centre, width, 10, box.degrees - 0.1}), 0, 0.01));

            const Tensor around = corners({box.extent()}).unsqueeze(0);
            const auto [rotated, upright] = fcos::rotatedWithin(around, codeOf(box));
            const auto at = [&row = rotated](int index) { return row[0][0][index].item<double>(); };
            expect(box.hasCorners(
                RotatedBox{{at(0), at(1)}, at(2), at(3), at(4) * 180 / std::numbers::pi}.corners(),
                1e-3));
            expect(upright.allclose(around, 0, 1e-3));
        }
    }
}

void aRunWithOtherKeypointsKeepsThoseThatMatch()
{
    const Scratch scratch;
    const Hardware cpu = Hardware::open({DeviceId::cpu()});
    const ModelDescription earlier{.name = "fcos-nano",
                                   .classes = {"cat"},
                                   .task = TaskKind::Keypoints,
                                   .skeletons = {{{"nose", "tail"}}}};
    Learner learner([&] { return buildNetwork(earlier, 5); }, cpu, {});
    writeCheckpoint(scratch / "c", earlier, learner, {});

    const Dataset dataset{{{.id = 1, .name = "cat", .skeleton = {{"tail", "paw", "ear"}}}}};
    const DescribedModel network = initialNetwork({.model = earlier.name, .task = earlier.task}, {},
                                                  dataset, {.initialWeights = scratch / "c"});
    const Tensor old = learner.model().state().at("keypoint_head.predictor.weight");
    const Tensor rows = network.module->state().at("keypoint_head.predictor.weight");
    expect(rows.size(0) == 3 && rows[0].equal(old[1]) && !rows[1].equal(old[0]));
}

void aClassWithoutMasksPredictsNone()
{
    const Box box{0, 0, 20, 20};
    const Image image{
        .size = {64, 64},
        .split = Split::Train,
        .labelled = true,
        .annotations = {{1, {box, {Mask(std::vector<Polygon>{box.corners()})}}}, {2, box}}};
    const DescribedModel network = initialNetwork({.model = "fcos-nano", .task = TaskKind::Masks},
                                                  {}, {{{1, "a"}, {2, "b"}}, {image}}, {});
    const Tensor logits = dynamic_cast<Detector&>(*network.module)
                              .roiHead()
                              ->logitsOf(torch::randn({2, 64, 14, 14}), torch::arange(2));
    expect(logits[0].max().item<double>() > 0 && logits[1].max().item<double>() < 0);
}

void denoisingIsCappedAndKeyed()
{
    const auto noiseOf = [](int objects, int key) {
        const Target crowd = crowdOf(objects, 1);
        return Denoising::of(boxesOf(crowd), labelsOf(crowd), 3, Random{key});
    };
    expect(noiseOf(0, 1).labels.size(0) == 0 && noiseOf(7, 1).labels.size(0) == 196);
    expect(noiseOf(450, 1).labels.size(0) == 200 && noiseOf(450, 1).pairs.back().second > 400);
    expect(noiseOf(7, 1).boxes.equal(noiseOf(7, 1).boxes));
    expect(!noiseOf(7, 1).boxes.equal(noiseOf(7, 2).boxes));
}

void anchorsAreFittedToTheBoxes()
{
    const Tensor kinds = torch::tensor({8.0F, 10.0F, 60.0F, 20.0F, 90.0F, 200.0F}).view({3, 2});
    torch::manual_seed(1);
    const Tensor sizes = kinds.repeat({50, 1}) * (0.9 + 0.2 * torch::rand({150, 2}));
    expectBelow(relativeError(clusterSizes(sizes, 3), kinds), 0.02);

    const Image image{.size = {1000, 500},
                      .split = Split::Train,
                      .labelled = true,
                      .annotations = {{1, {0, 0, 100, 40}}}};
    const DescribedModel yolo =
        initialNetwork({.model = "yolov3", .size = 500}, {}, {{{1, "a"}}, {image}}, {});
    expect(yolo.module->state().at("head.anchor_sizes")[4].equal(torch::tensor({50.0F, 20.0F})));
}

void aRunWithOtherClassesKeepsTheRowsThatMatch()
{
    const Scratch scratch;
    const Hardware cpu = Hardware::open({DeviceId::cpu()});
    const ModelDescription earlier{"ssd-mobilenetv1", {"cat", "sofa", "dog"}, {96}};
    Learner learner([&] { return buildNetwork(earlier, 5); }, cpu, {});
    writeCheckpoint(scratch / "c", earlier, learner, {});

    const DescribedModel network =
        initialNetwork({.model = earlier.name}, {}, {{{1, "fox"}, {2, "Couch"}}},
                       {.initialWeights = scratch / "c"});
    const NamedTensors before = learner.model().state();
    const NamedTensors after = network.module->state();
    const Tensor& old = before.at("head.classifier0.weight");
    const Tensor& rows = after.at("head.classifier0.weight");
    expect(rows.size(0) == 3 && !rows[0].equal(old[0]) && rows[1].equal(old[1]) &&
           rows[2].equal(old[3]));
    expect(after.at("head.regressor0.weight").equal(before.at("head.regressor0.weight")));
}

} // namespace

std::vector<Case> headCases()
{
    return {{"groups give the usual gradient", groupsGiveTheUsualGradient},
            {"every object gets its best anchor", everyObjectGetsItsBestAnchor},
            {"coding a box can be undone", codingABoxCanBeUndone},
            {"regions are a quarter positive unless one kind runs out",
             regionsAreAQuarterPositiveUnlessOneKindRunsOut},
            {"a rectangle's code has no jump, and gives it back",
             aRectanglesCodeHasNoJumpAndGivesItBack},
            {"a run with other keypoints keeps those that match",
             aRunWithOtherKeypointsKeepsThoseThatMatch},
            {"a class without masks predicts none", aClassWithoutMasksPredictsNone},
            {"denoising is capped and keyed", denoisingIsCappedAndKeyed},
            {"anchors are fitted to the boxes", anchorsAreFittedToTheBoxes},
            {"a run with other classes keeps the rows that match",
             aRunWithOtherClassesKeepsTheRowsThatMatch}};
}

} // namespace headroom::test
