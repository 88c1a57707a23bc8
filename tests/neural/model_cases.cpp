#include "engine/neural/boxes/box_ops.h"
#include "engine/neural/layers/conv_norm.h"
#include "engine/neural/models/fcos/side_distances.h"
#include "engine/neural/models/fcos/task_aligned.h"
#include "engine/neural/weights/loading.h"
#include "engine/neural/weights/tensor_file.h"
#include "tests/neural/cases.h"
#include "tests/neural/tensors.h"
#include "tests/support/fixtures.h"

#include <torch/optim/adam.h>

namespace headroom::test {
namespace {

using namespace fcos;

constexpr double iouExponent = 6;

/// 16 by 16 points at stride 8, each predicting a random box around itself.
DensePrediction randomPrediction()
{
    torch::manual_seed(1);
    const Tensor axis = torch::arange(16) * 8 + 4.0;
    const Tensor points = torch::cartesian_prod({axis, axis});
    return {
        torch::randn({256, 2}),
        torch::cat(
            {points - 2 - torch::rand({256, 2}) * 20, points + 2 + torch::rand({256, 2}) * 20}, 1),
        points};
}

Assignment assignTo(const DensePrediction& ofOneImage, const Target& target,
                    double exponent = iouExponent, std::int64_t pairs = usualPairsPerChunk)
{
    const auto& [logits, boxes, points, stride] = ofOneImage;
    const Assignment all =
        assignTargets({logits.unsqueeze(0), boxes.unsqueeze(0), points, stride},
                      PaddedTargets::of({&target, 1}, torch::kCPU), exponent, pairs);
    return {all.alignment[0], all.quality[0], all.support[0],
            all.labels[0],    all.boxes[0],   all.judged[0]};
}

void foldingEqualsBatchNorm()
{
    // The wider one scales its output instead.
    for (const std::int64_t in : {8, 128}) {
        const ConvNorm layer({in, 2 * in, 3, 2}, Norm::FrozenBatch);
        layer.forward(
            torch::ones({1, in, 2, 2})); // What it derives here must not outlast a change.
        const auto norm = layer.named_buffers();
        for (const auto& item : norm)
            item.value().uniform_(0.5, 2);
        const Tensor input = torch::randn({2, in, 10, 10});
        const Tensor weight = layer.named_parameters()["weight"];
        const Tensor expected = torch::batch_norm(
            torch::conv2d(input, weight, Tensor(), 2, 1), norm["norm_weight"], norm["norm_bias"],
            norm["norm_running_mean"], norm["norm_running_var"], false, 0, 1e-5, false);
        expectBelow(relativeError(layer.forward(input), expected), 1e-6);
        expect(layer.parameters().size() == 1);
    }
}

void overlapsHaveKnownValues()
{
    const Tensor square = torch::tensor({0.0, 0.0, 2.0, 2.0});
    const Tensor others = toCorners(std::vector<Box>{{0, 0, 2, 2}, {1, 1, 2, 2}, {4, 0, 2, 2}});
    expectBelow(relativeError(boxIou(square, others), torch::tensor({1.0, 1.0 / 7, 0.0})), 1e-6);
    expectBelow(relativeError(generalisedBoxIou(square, others),
                              torch::tensor({1.0, 1.0 / 7 - 2.0 / 9, -1.0 / 3})),
                1e-6);
}

void theBestPredictionGetsTheHighestTarget()
{
    const DensePrediction prediction = randomPrediction();
    const Target target{{{{20, 20, 50, 50}, 1}}};
    const Tensor box = toCorners(std::vector{target.objects[0].shape.box});
    constexpr int point = 5 * 16 + 6;
    prediction.boxes[point] = box[0];
    prediction.logits[point] = 3;

    const Assignment assignment = assignTo(prediction, target);
    const Tensor positive = assignment.quality > 0;
    expect(positive.sum().item<int>() == 10);
    expect(!(positive & ~containsPoints(box, prediction.points)[0]).any().item<bool>());
    expect(assignment.quality.argmax().item<int>() == point &&
           assignment.labels[point].item<int>() == 1);
    expectBelow(1 - assignment.quality[point].item<double>(), 1e-5);
}

void theExponentWeighsOverlapAgainstScore()
{
    const DensePrediction prediction = randomPrediction();
    const Target target{{{{20, 20, 50, 50}, 0}}};
    constexpr int exact = 5 * 16 + 5;
    constexpr int confident = exact + 1;
    prediction.logits.fill_(-20);
    prediction.boxes[exact] = torch::tensor({20.0, 20.0, 70.0, 70.0});
    prediction.logits[exact] = std::log(0.25 / 0.75);
    prediction.boxes[confident] = torch::tensor({20.0, 20.0, 70.0, 60.0});
    prediction.logits[confident] = std::log(0.75 / 0.25);

    // 0.75 * 0.8^3 = 0.38 beats 0.25, and 0.75 * 0.8^6 = 0.20 does not.
    expect(assignTo(prediction, target, 3).alignment.argmax().item<int>() == confident);
    expect(assignTo(prediction, target, 6).alignment.argmax().item<int>() == exact);
}

void anObjectBetweenThePointsIsAssigned()
{
    const Assignment assignment = assignTo(randomPrediction(), {{{{22, 22, 1, 1}, 0}}});
    expect((assignment.quality > 0).sum().item<int>() == 4);
}

void theLeastSideLossIsAtTheTrueDistances()
{
    const Tensor distances = torch::tensor({-0.3F, 0.7F, 5.0F, 30.0F}).view({1, 1, 4});
    const Tensor sides = initialSideLogits().view({1, 1, -1}).requires_grad_();
    torch::optim::Adam optimizer({sides}, 0.2);
    for (int step = 0; step < 600; ++step) {
        optimizer.zero_grad();
        distributionFocalLoss(sides, distances).sum().backward();
        optimizer.step();
    }
    expectBelow(relativeError(distancesOf(sides), distances), 0.01);
}

void theFineLevelAddsPointsAtStride4()
{
    const auto pointsOf = [](const char* model, ModelVariant variant) {
        return buildNetwork({.name = model, .classes = {"a"}, .variant = variant})
            ->rawOutputs(torch::zeros({1, 64, 64, 3}, torch::kByte))
            .at("boxes")
            .size(1);
    };
    for (const char* model : {"fcos-nano", "fcos-resnet50-c4"})
        expect(pointsOf(model, {}) == 64 + 16 + 4 &&
               pointsOf(model, {.fineLevel = true}) == 256 + 84);
}

void chunksDoNotChangeTheAssignment()
{
    Target crowd{.ignored = {{0, 0, 30, 30}, {90, 90, 30, 30}}};
    for (int index = 0; index < 60; ++index)
        crowd.objects.push_back({{index * 1.5, (index * 37) % 90 * 1.0, 25, 30}, index % 2});
    crowd.objects.push_back(crowd.objects.front());
    const Assignment whole = assignTo(randomPrediction(), crowd);
    const Assignment chunked = assignTo(randomPrediction(), crowd, iouExponent, 1);
    expect(whole.labels.equal(chunked.labels) && whole.boxes.equal(chunked.boxes) &&
           whole.judged.equal(chunked.judged));
    expectBelow(relativeError(chunked.quality, whole.quality), 1e-5);
    // A point that two objects shared would add up to more.
    expect(whole.quality.max().item<double>() <= 1);
}

void ignoredRegionsAreNotJudged()
{
    const Assignment assignment = assignTo(randomPrediction(), {.ignored = {{0, 0, 16, 24}}});
    expect((~assignment.judged).sum().item<int>() == 6);
    expect(assignment.quality.sum().item<double>() == 0);
}

void theSeedDecidesTheWeights()
{
    const auto weights = [](int seed) {
        return flattened(buildNetwork({"fcos-nano", {"a"}}, seed)->state());
    };
    expect(weights(1).equal(weights(1)) && !weights(1).equal(weights(2)));
}

void unfitTensorsAreRefused()
{
    const Scratch scratch;
    writeTensors(scratch / "w", {{"a", torch::ones({2, 3})}, {"b", torch::full({1}, std::nan(""))}},
                 {});
    SafetensorsReader file(scratch / "w");
    const auto refusal = [&](const char* name, torch::IntArrayRef shape) {
        return refusalOf([&] { readTensor(file, name, torch::empty(shape)); });
    };
    expect(contains(refusal("a", {3, 2}), "'a' has the shape [2, 3] instead of [3, 2]"));
    expect(contains(refusal("b", {1}), "NaN"));
    expect(contains(refusal("c", {1}), "'c' is missing"));
}

} // namespace

std::vector<Case> modelCases()
{
    return {{"folding equals BatchNorm", foldingEqualsBatchNorm},
            {"overlaps have known values", overlapsHaveKnownValues},
            {"the best prediction gets the highest target", theBestPredictionGetsTheHighestTarget},
            {"the exponent weighs overlap against score", theExponentWeighsOverlapAgainstScore},
            {"an object between the points is assigned", anObjectBetweenThePointsIsAssigned},
            {"the least side loss is at the true distances", theLeastSideLossIsAtTheTrueDistances},
            {"the fine level adds points at stride 4", theFineLevelAddsPointsAtStride4},
            {"chunks do not change the assignment", chunksDoNotChangeTheAssignment},
            {"ignored regions are not judged", ignoredRegionsAreNotJudged},
            {"the seed decides the weights", theSeedDecidesTheWeights},
            {"unfit tensors are refused", unfitTensorsAreRefused}};
}

} // namespace headroom::test
