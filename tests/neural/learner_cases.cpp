#include "engine/loader/sampler.h"
#include "engine/neural/models/registry.h"
#include "engine/neural/stepping/probe.h"
#include "engine/neural/training/checkpoint.h"
#include "engine/neural/weights/loading.h"
#include "tests/neural/cases.h"
#include "tests/neural/tensors.h"
#include "tests/support/fixtures.h"

#include <torch/optim/adamw.h>
#include <torch/optim/sgd.h>

#include <iostream>

namespace headroom::test {
namespace {

const ModelDescription nano{"fcos-nano", {"a", "b", "c"}, {128}};

const Hardware& cpu()
{
    static const Hardware hardware = Hardware::open({DeviceId::cpu()});
    return hardware;
}

Learner learnerOf(const ModelDescription& description, const Settings& settings = {},
                  const Hardware& hardware = cpu())
{
    return {[&] { return buildNetwork(description, settings.seed); }, hardware, settings};
}

/// Eight samples with uneven numbers of boxes, one of them with none.
std::vector<Sample> unevenSamples()
{
    const Scratch scratch;
    const Dataset dataset = smallDataset(scratch, 8, 0);
    const Sampler sampler(dataset, {.size = 128});
    ImageCache cache;
    std::vector<Sample> samples(8);
    std::ranges::generate(samples, [&, at = 0]() mutable { return sampler.sampleAt(at++, cache); });
    samples[2].target = {};
    samples[5].target.objects.resize(1);
    return samples;
}

Batch batchOf(const std::vector<Sample>& samples = unevenSamples())
{
    Batch batch{{samples[0].rgb.cols, samples[0].rgb.rows}};
    for (const Sample& sample : samples)
        batch.stats.add(sample.target);
    batch.load = [samples](std::size_t index, const Tensor& image) {
        image.copy_(torch::from_blob(samples[index].rgb.data, image.sizes(), torch::kByte));
        return samples[index].target;
    };
    return batch;
}

void train(Learner& learner, const Batch& batch, int steps)
{
    for (int step = 1; step <= steps; ++step)
        learner.commit(learner.computeGradient(batch, {.microBatch = 8}), 1e-3, step);
}

/// The largest relative error that any other plan gives in the gradient.
double spreadOfPlans(Learner& learner, const Batch& batch, std::initializer_list<Plan> plans)
{
    const double loss = learner.computeGradient(batch, {.microBatch = 8}).loss;
    const Tensor whole = gradientOf(learner.model());
    double worst = 0;
    for (const Plan& plan : plans) {
        expectBelow(std::abs(learner.computeGradient(batch, plan).loss / loss - 1), 1e-5);
        worst = std::max(worst, relativeError(gradientOf(learner.model()), whole));
    }
    return worst;
}

void plansAndDevicesAgreeFromThreeCheckpoints()
{
    const Scratch scratch;
    const Batch batch = batchOf();
    const Hardware pair = Hardware::open({DeviceId::cpu(), DeviceId::cpu()});
    Learner one = learnerOf(nano);
    Learner two = learnerOf(nano, {.seed = 1}, pair);
    for (const int steps : {2, 8, 20}) {
        train(one, batch, steps);
        writeCheckpoint(scratch / "c", nano, one, {});
        SafetensorsReader file(scratch / "c");
        readCheckpoint(file, two);

        double error = spreadOfPlans(one, batch,
                                     {{.microBatch = 1},
                                      {.microBatch = 1, .recompute = true},
                                      {.microBatch = 8, .recompute = true}});
        for (const bool recompute : {false, true}) {
            two.computeGradient(batch, {.microBatch = 3, .recompute = recompute});
            error =
                std::max(error, relativeError(gradientOf(two.model()), gradientOf(one.model())));
        }
        std::cout << std::format("after {} more steps: gradients within {:.1e}\n", steps, error);
        expectBelow(error, 1e-4);
    }
}

void recomputingSavesOverAThirdOfTheActivations()
{
    const ProbeConfig config{"fcos-resnet18", true, 1};
    const Profile profile = probe(config, std::bind_front(buildProbeModel, config), cpu());
    constexpr std::int64_t pixels = std::int64_t{640} * 640;
    const double kept =
        profile.recomputing.activations.at(pixels) / profile.plain.activations.at(pixels);
    std::cout << std::format(
        "recomputing keeps {:.0f}% of the activations; a pass peaks at {} against {}\n", 100 * kept,
        formatBytes(profile.recomputing.peakAt(pixels)), formatBytes(profile.plain.peakAt(pixels)));
    expectBelow(kept, 0.65);
}

void aBatchWithoutBoxesTrains()
{
    std::vector<Sample> samples = unevenSamples();
    for (Sample& sample : samples)
        sample.target = {};
    const Batch batch = batchOf(samples);
    Learner learner = learnerOf(nano);
    const Gradient before = learner.computeGradient(batch, {.microBatch = 3});
    expect(before.isFinite() && before.norm > 0 && before.losses.at("box") == 0);
    train(learner, batch, 3);
    expectBelow(learner.computeGradient(batch, {.microBatch = 3}).loss, before.loss);
}

void aStepCanBeThrownAway()
{
    Learner plain = learnerOf(nano);
    Learner retried = learnerOf(nano);
    retried.computeGradient(batchOf({unevenSamples().back()}), {});
    train(plain, batchOf(), 1);
    train(retried, batchOf(), 1);
    expect(flattened(plain.model().state()).equal(flattened(retried.model().state())));
}

void frozenStagesStayAndHaveNoState()
{
    const auto makeModel =
        std::bind_front(buildProbeModel, ProbeConfig{"fcos-resnet18", true, 2, 3});
    const NamedTensors before = makeModel()->state();
    Learner learner(makeModel, cpu(), {}, Detector::backbonePrefix);
    learner.commit(learner.computeGradient(batchOf(), {.microBatch = 8, .recompute = true}), 1e-3,
                   1);
    for (const std::string layer : {"conv1", "layer1.1.conv2", "layer2.0.conv1"}) {
        const std::string name = std::format("backbone.{}.weight", layer);
        const Tensor weight = learner.model().state().at(name);
        const bool frozen = !layer.starts_with("layer2");
        expect(before.at(name).equal(weight) == frozen, name);
        expect(frozen || weight.grad().norm().item<double>() > 0, name);
        expect(learner.optimizer().state().contains("momentum." + name) != frozen, name);
    }
}

void clippingLimitsTheGradient()
{
    Learner learner = learnerOf(nano, {.optimizer = "adamw", .clipNorm = 0.01});
    train(learner, batchOf(), 1);
    expectBelow(
        std::abs(gradientOf(learner.model()).to(torch::kDouble).norm().item<double>() - 0.01),
        1e-6);
}

template <typename Reference, typename Options>
void expectSameUpdates(Optimizer::Kind kind, Options options)
{
    const Tensor ours = torch::randn({4, 8, 3, 3}).contiguous(torch::MemoryFormat::ChannelsLast);
    const Tensor theirs = ours.contiguous().requires_grad_();
    Optimizer optimizer(kind, {{{{"w", ours}}, 0.5, 0.1}}, *cpu().host);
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

/// As its authors write it.
Tensor orthogonalised(Tensor matrix)
{
    matrix = matrix / matrix.norm();
    for (int round = 0; round < 5; ++round) {
        const Tensor gram = matrix.mm(matrix.t());
        matrix = 3.4445 * matrix + (-4.775 * gram + 2.0315 * gram.mm(gram)).mm(matrix);
    }
    return matrix;
}

void muonFollowsItsDefinition()
{
    for (const auto& shape :
         std::vector<std::vector<std::int64_t>>{{16, 8, 3, 3}, {48, 16, 1, 1}}) {
        const Tensor ours = torch::randn(shape).contiguous(torch::MemoryFormat::ChannelsLast);
        const Tensor start = ours.flatten(1).to(torch::kDouble);
        Optimizer optimizer(Optimizer::Kind::AdamW, {{{{"w", ours}}, 0.5, 0.1, true}}, *cpu().host);
        Tensor theirs = start;
        const Tensor momentum = torch::zeros_like(theirs);
        const double size = 0.2 * std::sqrt(std::ranges::max(theirs.sizes()));
        for (int step = 1; step <= 5; ++step) {
            ours.mutable_grad() = torch::randn_like(ours);
            const Tensor gradient = ours.grad().flatten(1).to(torch::kDouble);
            momentum.lerp_(gradient, 0.1);
            theirs = theirs * (1 - 0.05 * 0.1) -
                     0.05 * size * orthogonalised(gradient.lerp(momentum, 0.9));
            optimizer.step(0.1, step);
        }
        expectBelow(relativeError(ours.flatten(1) - start, theirs - start), 1e-3);
        expect(optimizer.state().size() == 1);
    }
}

void theAverageTrailsAndSwapsBack()
{
    const Tensor weight = torch::zeros({1}).requires_grad_();
    ModelEma average({{"w", weight}}, *cpu().host);
    weight.detach().fill_(10);
    average.update(91);
    {
        const ModelEma::Applied applied(average);
        expect(weight.item<float>() == 1);
    }
    expect(weight.item<float>() == 10 && average.state().at("w").item<float>() == 1);
}

void aCheckpointRestoresEverything()
{
    const Scratch scratch;
    Learner saved = learnerOf(nano, {.seed = 1});
    train(saved, batchOf(), 2);
    const TrainingState position{5, 40, 4, 1, true, 1.0 / 3, 2};
    writeCheckpoint(scratch / "c", nano, saved, position);

    SafetensorsReader file(scratch / "c");
    Learner restored = learnerOf(ModelDescription::of(file), {.seed = 2});
    expect(readCheckpoint(file, restored) == position);
    expect(flattened(restored.model().state()).equal(flattened(saved.model().state())));
    expect(flattened(restored.average().state()).equal(flattened(saved.average().state())));
    expect(flattened(restored.optimizer().state()).equal(flattened(saved.optimizer().state())));

    const DescribedModel network{nano, buildNetwork(nano)};
    loadWeights(network, file);
    expect(flattened(network.module->trainable()).equal(flattened(saved.average().state())));
}

} // namespace

std::vector<Case> learnerCases()
{
    return {{"plans and devices agree from three checkpoints",
             plansAndDevicesAgreeFromThreeCheckpoints},
            {"recomputing saves over a third of the activations",
             recomputingSavesOverAThirdOfTheActivations},
            {"a batch without boxes trains", aBatchWithoutBoxesTrains},
            {"a step can be thrown away", aStepCanBeThrownAway},
            {"frozen stages stay and have no state", frozenStagesStayAndHaveNoState},
            {"clipping limits the gradient", clippingLimitsTheGradient},
            {"optimisers match LibTorch's", optimisersMatchLibTorchs},
            {"Muon follows its definition", muonFollowsItsDefinition},
            {"the average trails and swaps back", theAverageTrailsAndSwapsBack},
            {"a checkpoint restores everything", aCheckpointRestoresEverything}};
}

} // namespace headroom::test
