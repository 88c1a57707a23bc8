#include "engine/loader/sampler.h"
#include "engine/neural/models/factory.h"
#include "engine/neural/training/checkpoint.h"
#include "tests/neural/cases.h"
#include "tests/neural/tensors.h"
#include "tests/support/fixtures.h"

#include <torch/optim/adamw.h>
#include <torch/optim/sgd.h>

#include <iostream>

namespace headroom::test {
namespace {

const ModelDescription nano{"fcos-nano", {"a", "b", "c"}, 128};

/// Eight samples with uneven numbers of boxes, one of them with none.
std::vector<Sample> unevenBatch()
{
    const Scratch scratch;
    const Dataset dataset = smallDataset(scratch, 8, 0);
    const Sampler sampler(dataset, {.size = 128});
    std::vector<Sample> batch(8);
    std::ranges::generate(batch, [&sampler, at = 0]() mutable { return sampler.sampleAt(at++); });
    batch[2].target = {};
    batch[5].target.objects.resize(1);
    return batch;
}

Tensor gradientOf(const Model& model)
{
    NamedTensors gradients = model.trainable();
    for (auto& [name, tensor] : gradients)
        tensor = tensor.grad();
    return flattened(gradients);
}

void train(Learner& learner, std::span<const Sample> batch, int steps)
{
    for (int step = 1; step <= steps; ++step)
        learner.commit(learner.computeGradient(batch, 8), 1e-3, step);
}

void expectInvariance(const ModelDescription& description, const std::vector<Sample>& batch)
{
    Learner learner(buildDetector(description), {});
    // At the start, residual branches are switched off and have no gradient.
    train(learner, batch, 2);
    const double loss = learner.computeGradient(batch, 8).loss;
    const Tensor whole = gradientOf(learner.model());
    for (const int microBatch : {1, 3}) {
        expectBelow(std::abs(learner.computeGradient(batch, microBatch).loss / loss - 1), 1e-5);
        const double error = relativeError(gradientOf(learner.model()), whole);
        std::cout << std::format(
            "{}, {} norm, micro-batch {}: relative error {:.1e}\n", description.name,
            description.pretrainedBackbone ? "frozen" : "group", microBatch, error);
        expectBelow(error, 1e-4);
    }
}

void microBatchesGiveTheSameGradient()
{
    const std::vector<Sample> batch = unevenBatch();
    for (const CatalogueEntry& entry : catalogue()) {
        expectInvariance({entry.name, nano.classes, 128, false}, batch);
        if (entry.pretrainedBackbone)
            expectInvariance({entry.name, nano.classes, 128, true}, batch);
    }
}

void aBatchWithoutBoxesTrains()
{
    std::vector<Sample> batch = unevenBatch();
    for (Sample& sample : batch)
        sample.target = {};
    Learner learner(buildDetector(nano), {});
    const Gradient before = learner.computeGradient(batch, 3);
    expect(before.isFinite() && before.norm > 0 && before.losses.at("box") == 0);
    train(learner, batch, 3);
    expectBelow(learner.computeGradient(batch, 3).loss, before.loss);
}

void aStepCanBeThrownAway()
{
    const std::vector<Sample> batch = unevenBatch();
    Learner plain(buildDetector(nano), {});
    Learner retried(buildDetector(nano), {});
    retried.computeGradient(std::span(batch).last(3), 2);
    train(plain, batch, 1);
    train(retried, batch, 1);
    expect(flattened(plain.model().state()).equal(flattened(retried.model().state())));
}

void frozenStagesStayAndHaveNoState()
{
    const auto detector = buildDetector({"fcos-resnet18", nano.classes, 128, true});
    detector->backbone().freezeStages(2);
    NamedTensors before = detector->state();
    for (auto& [name, tensor] : before)
        tensor = tensor.clone();
    Learner learner(detector, {}, Detector::backbonePrefix);
    train(learner, unevenBatch(), 1);
    for (const std::string layer : {"conv1", "layer1.1.conv2", "layer2.0.conv1"}) {
        const std::string name = std::format("backbone.{}.weight", layer);
        const bool frozen = !layer.starts_with("layer2");
        expect(before.at(name).equal(detector->state().at(name)) == frozen, name);
        expect(learner.optimizer().state().contains("momentum." + name) != frozen, name);
    }
}

void clippingLimitsTheGradient()
{
    Learner learner(buildDetector(nano), {.clipNorm = 0.01});
    train(learner, unevenBatch(), 1);
    expectBelow(std::abs(gradientOf(learner.model()).norm().item<double>() - 0.01), 1e-6);
}

template <typename Reference, typename Options>
void expectSameUpdates(Optimizer::Kind kind, Options options)
{
    const Tensor ours = torch::randn({4, 8, 3, 3}).contiguous(torch::MemoryFormat::ChannelsLast);
    const Tensor theirs = ours.contiguous().requires_grad_();
    Optimizer optimizer(kind, {{{{"w", ours}}, 0.5, 0.1}});
    Reference reference(std::vector{theirs}, options.weight_decay(0.1));
    for (int step = 1; step <= 5; ++step) {
        ours.mutable_grad() = torch::randn_like(ours);
        theirs.mutable_grad() = ours.grad().contiguous();
        optimizer.step(2 * options.lr(), step);
        reference.step();
    }
    expectBelow(relativeError(ours, theirs), 1e-6);
}

void optimisersMatchLibTorchs()
{
    using namespace torch::optim;
    expectSameUpdates<AdamW>(headroom::Optimizer::Kind::AdamW, AdamWOptions(0.05));
    expectSameUpdates<SGD>(headroom::Optimizer::Kind::Sgd,
                           SGDOptions(0.05).momentum(0.9).nesterov(true));
}

void theAverageTrailsAndSwapsBack()
{
    const Tensor weight = torch::zeros({1}).requires_grad_();
    WeightAverage average({{"w", weight}});
    weight.detach().fill_(10);
    average.update(91);
    {
        const WeightAverage::Applied applied(average);
        expect(weight.item<float>() == 1);
    }
    expect(weight.item<float>() == 10 && average.state().at("w").item<float>() == 1);
}

void aCheckpointRestoresEverything()
{
    const Scratch scratch;
    Learner saved(buildDetector(nano, 1), {});
    train(saved, unevenBatch(), 2);
    const Position position{5, 40, 4, 1, true, 1.0 / 3, 2};
    writeCheckpoint(scratch / "c", nano, saved, position);

    SafetensorsReader file(scratch / "c");
    Learner restored(buildDetector(ModelDescription::of(file), 2), {});
    expect(readCheckpoint(file, restored) == position);
    expect(flattened(restored.model().state()).equal(flattened(saved.model().state())));
    expect(flattened(restored.average().state()).equal(flattened(saved.average().state())));
    expect(flattened(restored.optimizer().state()).equal(flattened(saved.optimizer().state())));

    readTrainedWeights(file, restored.model().state());
    expect(flattened(restored.model().trainable()).equal(flattened(saved.average().state())));
}

} // namespace

std::vector<Case> learnerCases()
{
    return {{"micro-batches give the same gradient", microBatchesGiveTheSameGradient},
            {"a batch without boxes trains", aBatchWithoutBoxesTrains},
            {"a step can be thrown away", aStepCanBeThrownAway},
            {"frozen stages stay and have no state", frozenStagesStayAndHaveNoState},
            {"clipping limits the gradient", clippingLimitsTheGradient},
            {"optimisers match LibTorch's", optimisersMatchLibTorchs},
            {"the average trails and swaps back", theAverageTrailsAndSwapsBack},
            {"a checkpoint restores everything", aCheckpointRestoresEverything}};
}

} // namespace headroom::test
