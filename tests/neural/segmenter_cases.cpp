#include "engine/neural/device/hardware.h"
#include "engine/neural/layers/head_groups.h"
#include "engine/neural/layers/pass_mode.h"
#include "engine/neural/models/gated_scnn/joint_loss.h"
#include "engine/neural/stepping/memory_trace.h"
#include "tests/neural/cases.h"
#include "tests/neural/tensors.h"

#include <torch/csrc/autograd/autograd.h>

namespace headroom::test {
namespace {

using gated_scnn::jointLoss;

/// Two labels side by side, above a strip that is ignored.
struct HalvedImage {
    explicit HalvedImage(int side) : targets{{.labelMap = LabelMap({side, side})}}
    {
        targets[0].labelMap.fill({0, 0, side / 2.0, side * 0.75}, 0);
        targets[0].labelMap.fill({side / 2.0, 0, side / 2.0, side * 0.75}, 1);
        batch.add(targets[0]);
    }

    std::vector<Target> targets;
    BatchStats batch;
};

void thePixelLossIsTheCrossEntropyOfTheEnlargedLogits()
{
    torch::manual_seed(0);
    const HalvedImage image(32);
    const Tensor logits = torch::randn({1, 8, 8, 20}).requires_grad_();
    const Tensor labels = torch::full({1, 32, 32}, -1, torch::kLong);
    labels.slice(1, 0, 24).fill_(1).slice(2, 0, 16).fill_(0);
    const Tensor enlarged =
        torch::upsample_bilinear2d(logits.permute({0, 3, 1, 2}), {32, 32}, /*align_corners=*/false);
    const Tensor expected =
        torch::cross_entropy_loss(enlarged, labels, {}, at::Reduction::Mean, /*ignore_index=*/-1);
    const Tensor wanted = torch::autograd::grad({expected}, {logits}).front();

    const PassScope training({});
    const Tensor loss = jointLoss(logits, {}, image.targets, image.batch).at("pixel");
    loss.backward();
    expectBelow(relativeError(loss, expected), 1e-5);
    expectBelow(relativeError(logits.grad(), wanted), 1e-5);
}

void bandsDoNotChangeTheRegulariser()
{
    torch::manual_seed(0);
    const HalvedImage image(64);
    const Tensor boundaries = 3 * torch::randn({1, 1, 32, 32});
    const Tensor few = torch::randn({1, 16, 16, 3});
    // Labels that never win add bands and nothing else.
    const Tensor many = torch::cat({few, torch::full({1, 16, 16, 27}, -50.F)}, 3);
    const NamedTensors inOne = jointLoss(few, boundaries, image.targets, image.batch);
    for (const auto& [name, term] : jointLoss(many, boundaries, image.targets, image.batch))
        expectBelow(relativeError(term, inOne.at(name)), 1e-5);
}

void theRightMapCostsNothingAndAShiftedOneDoes()
{
    const HalvedImage image(64);
    const auto lossesWithEdgeAt = [&image](std::int64_t column) {
        const Tensor logits = torch::zeros({1, 16, 16, 2});
        logits.slice(2, 0, column / 4).select(3, 0).fill_(100);
        logits.slice(2, column / 4).select(3, 1).fill_(100);
        const Tensor boundaries = torch::full({1, 1, 32, 32}, -20.F);
        boundaries.slice(3, column / 2 - 1, column / 2 + 1).fill_(20);
        boundaries.slice(2, 23).fill_(20);
        return jointLoss(logits, boundaries, image.targets, image.batch);
    };
    const NamedTensors right = lossesWithEdgeAt(32);
    const NamedTensors shifted = lossesWithEdgeAt(40);
    expectBelow((right.at("pixel") + right.at("dual_task")).item<double>(), 1e-4);
    expect(shifted.at("dual_task").item<double>() > 0.1);
    expect(shifted.at("boundary").item<double>() > 3 * right.at("boundary").item<double>());
}

void classesDoNotMultiplyTheLossesMemory()
{
    static const Hardware cpu = Hardware::open({DeviceId::cpu()});
    const HalvedImage image(384);
    const auto peakWith = [&image](std::int64_t labels) {
        const std::vector inputs{torch::randn({1, 96, 96, labels}).requires_grad_(),
                                 torch::randn({1, 1, 192, 192})};
        const PassScope training({});
        return traceMemory(*cpu.devices.front(),
                           [&] {
                               sumOverGroups(inputs, image.targets,
                                             [&](const std::vector<Tensor>& parts,
                                                 std::span<const Target> own) {
                                                 return jointLoss(parts[0], parts[1], own,
                                                                  image.batch);
                                             });
                           })
            .loss;
    };
    expectBelow(static_cast<double>(peakWith(60)) / static_cast<double>(peakWith(6)), 1.6);
}

} // namespace

std::vector<Case> segmenterCases()
{
    return {{"the pixel loss is the cross-entropy of the enlarged logits",
             thePixelLossIsTheCrossEntropyOfTheEnlargedLogits},
            {"bands do not change the regulariser", bandsDoNotChangeTheRegulariser},
            {"the right map costs nothing, and a shifted one does",
             theRightMapCostsNothingAndAShiftedOneDoes},
            {"classes do not multiply the loss's memory", classesDoNotMultiplyTheLossesMemory}};
}

} // namespace headroom::test
