// What the host asks of a card: the simulated one's own rules, then launches, syncs and copies.

#include "engine/catalogue/catalogue.h"
#include "engine/neural/stepping/probe.h"
#include "engine/neural/stepping/synthetic.h"
#include "tests/neural/cases.h"
#include "tests/neural/rig.h"
#include "tests/neural/simulated_card.h"
#include "tests/neural/step_counts.h"
#include "tests/neural/tensors.h"

#include <iostream>

#ifdef __linux__
#include <unistd.h>
#endif

namespace headroom::test {
namespace {

const ModelMaker makeNano =
    std::bind_front(buildProbeModel, ProbeConfig{.model = "fcos-nano", .classes = 3});

void mixedDevicesAreRefused()
{
    const SimulatedMachine machine;
    const Tensor onCard = torch::ones({3}, machine.card().torchDevice());
    expect((onCard + torch::tensor(2.0)).sum().item<double>() == 9);
    std::string refusal;
    try {
        onCard.add_(torch::ones({3}));
    } catch (const c10::Error& error) {
        refusal = error.what();
    }
    expect(contains(refusal, "both cuda:0 and the CPU"), refusal);
}

void theHostCannotReadTheCard()
{
#ifdef __linux__
    // The kernel reports a bad address where a read of our own would crash.
    const auto isReadable = [](const Tensor& tensor) {
        std::array<int, 2> ends{};
        expect(pipe(ends.data()) == 0);
        const bool written = write(ends[1], tensor.data_ptr(), 1) == 1;
        std::ranges::for_each(ends, close);
        return written;
    };
    const SimulatedMachine machine;
    const Tensor onCard = torch::ones({3}, machine.card().torchDevice());
    expect(!isReadable(onCard) && isReadable(onCard.cpu()));
#else
    throw Skipped("only Linux can try an address without crashing");
#endif
}

void waitsAreCounted()
{
    const SimulatedMachine machine;
    const torch::Device card = machine.card().torchDevice();
    const Tensor onHost = torch::arange(4.0);
    const Tensor onCard = onHost.to(card);
    const auto syncsOf = [&](const std::function<void()>& work) {
        machine.card().takeCounts();
        work();
        return machine.card().takeCounts().syncs;
    };
    expect(syncsOf([&] { onHost.to(card); }) == 1);
    expect(syncsOf([&] { onHost.to(card, /*non_blocking=*/true); }) == 1, "(it is not pinned)");
    expect(syncsOf([&] { onCard.cpu(); }) == 1);
    expect(syncsOf([&] { onCard.sum().item<double>(); }) == 1);
    expect(syncsOf([&] { onCard.nonzero(); }) == 1);
    expect(syncsOf([&] { onCard.index({onCard > 1}); }) == 1);
    expect(syncsOf([&] { onCard.sin().view({2, 2}).t(); }) == 0);
}

void tensorsUploadTogether()
{
    const SimulatedMachine machine;
    const std::vector onHost{torch::tensor({true, false, true}), torch::arange(6).view({2, 3}).t(),
                             torch::empty({0, 4}), torch::rand({5})};
    const std::vector<Tensor> onCard = uploadTogether(onHost, machine.card().torchDevice());
    const CardCounts counts = machine.card().takeCounts();
    expect(counts.launches == 1 && counts.syncs == 0);
    for (std::size_t index = 0; index < onHost.size(); ++index)
        expect(onCard[index].is_cuda() && onCard[index].cpu().equal(onHost[index]));
}

void aStepOfManyPassesWaitsOnce()
{
    const SimulatedMachine machine;
    Learner learner(makeNano, machine, {});
    learner.setOffload(Offload::Off);
    machine.card().takeCounts();
    learner.commit(learner.computeGradient(syntheticBatch({64, 64}, 5, 3), {.microBatch = 2}), 1e-3,
                   1);
    expect(machine.card().takeCounts().syncs == 1);
}

void theNextBatchUploadsDuringThisOne()
{
    const SimulatedMachine machine;
    Learner learner(makeNano, machine, {});
    const Plan plan{.microBatch = 2, .headBatch = 2};
    const Batch first = syntheticBatch({64, 64}, 4, 3, 1);
    const Batch plain = syntheticBatch({64, 64}, 4, 3, 2);
    const double expected = learner.computeGradient(plain, plan).loss;

    std::vector<std::int64_t> loaded;
    Batch second{plain.canvas, plain.stats, {}, 4};
    second.load = [&](std::int64_t index, const Tensor& image) {
        loaded.push_back(index);
        return plain.load(index, image);
    };
    learner.computeGradient(first, plan, &second);
    expect(loaded == std::vector<std::int64_t>{0, 1});
    expect(learner.computeGradient(second, plan).loss == expected && loaded.size() == 4);

    // What was loaded for one batch never serves another, and a failure there waits for its turn.
    learner.computeGradient(first, plan, &second);
    const double ofFirst = learner.computeGradient(first, plan).loss;
    second.load = [](std::int64_t, const Tensor&) -> Target { throw badInput("it is gone"); };
    expect(ofFirst != expected && learner.computeGradient(first, plan, &second).loss == ofFirst);
    expect(contains(refusalOf([&] { learner.computeGradient(second, plan); }), "is gone"));
}

void offloadingCopiesInBuckets()
{
    const SimulatedMachine machine;
    const ModelMaker makeModel =
        std::bind_front(buildProbeModel, ProbeConfig{"fcos-resnet18", true});
    const auto updated = [&](Offload offload) {
        Learner learner(makeModel, machine, {});
        learner.setOffload(offload);
        const Gradient gradient = learner.computeGradient(syntheticBatch({64, 64}, 1, 3), {});
        machine.card().takeCounts();
        learner.commit(gradient, 1e-3, 1);
        const CardCounts counts = machine.card().takeCounts();
        // A bucket is closed early where the next tensor does not fit, and at the end of a group.
        expect(counts.syncs <= 2 * counts.downloaded / stagingBytes + 4,
               std::to_string(counts.syncs));
        const ModelEma::Applied averaged(learner.average());
        return torch::cat(
            {flattened(learner.model().trainable()), flattened(learner.average().state())});
    };
    expect(updated(Offload::All).equal(updated(Offload::Off)));
}

void freeMemoryIsNotAskedEachStep()
{
    SimulatedMachine machine;
    machine.secondsBetweenPolls = 1e6;
    Rig rig({.size = 64, .steps = 6, .batch = 1, .validateEvery = 99});
    std::vector<int> polls;
    rig.onEvent = [&](const Event& event) {
        if (std::holds_alternative<StepEvent>(event))
            polls.push_back(machine.card().polls());
    };
    rig.train(makeNano, machine);
    expect(polls.size() == 6 && polls.front() == polls.back());
}

void withRoomThePlannerTakesTheImagesTogether()
{
    const SimulatedMachine machine(16 * gibibyte, {.skipsConvolutions = true});
    const ProbeConfig config{"fcos-nano", false, 0, 3, {DeviceId::cuda(0)}, Precision::Bf16};
    const Planner planner(probe(config, std::bind_front(buildProbeModel, config), machine),
                          {.canvas = {640, 640}}, {.batch = 16});
    expect(planner.fastestWithin(machine.supply()).value().headBatch == 16);
    expect(planner.smallest().headBatch == 1);

    Plan inTurn = planner.fastestWithin(machine.supply()).value();
    const Bytes together = planner.forecast(inTurn).peak.device;
    inTurn.headBatch = 1;
    expect(planner.forecast(inTurn).peak.device < together);
}

void staysUnderItsCeilings(const std::string& name, const std::string& model, TaskKind task)
{
    // At 128 px. A model that is added needs its own.
    static const std::map<std::string, std::pair<std::int64_t, std::int64_t>> ceilings{
        {"fcos-resnet18", {1300, 1}},
        {"fcos-resnet50-c4", {1500, 1}},
        {"fcos-resnet50", {1800, 1}},
        {"fcos-nano", {1250, 1}},
        {"detr-resnet-50", {3200, 2}},
        {"dfine-n", {7000, 2}},
        {"dfine-s", {7500, 2}},
        {"ssd-mobilenetv1", {1200, 1}},
        {"yolov3", {1500, 1}},
        {"faster-rcnn-resnet50", {3000, 4}},
        {"faster-rcnn-resnet101", {3000, 4}},
        {"faster-rcnn-vgg16", {1000, 4}},
        {"faster-rcnn-inception-resnet-v2", {4000, 4}},
        {"gated-scnn-resnet18", {1400, 1}},
        {"gated-scnn-resnet50", {1900, 1}},
        {"fcos-resnet18/masks", {1600, 1}},
        {"fcos-resnet18/keypoints", {1700, 1}},
        {"fcos-resnet18/oriented", {1450, 1}},
        {"faster-rcnn-resnet50/masks", {3000, 4}},
        {"faster-rcnn-resnet50/keypoints", {3500, 4}}};
    const CardCounts ofTwo = countsOfStep(model, 128, 2, task);
    const CardCounts ofFour = countsOfStep(model, 128, 4, task);
    std::cout << std::format("{}: {} launches and {} syncs\n", name, ofFour.launches, ofFour.syncs);
    const auto [launches, syncs] = ceilings.at(name);
    expect(std::max(ofTwo.launches, ofFour.launches) <= launches && ofFour.syncs <= syncs);
    // The chunks of a head behind a second stage follow the positives of the average image.
    const bool followsPositives = task != TaskKind::Boxes && model.starts_with("faster-rcnn");
    expect((followsPositives || ofFour.launches == ofTwo.launches) && ofFour.syncs == ofTwo.syncs);
}

} // namespace

std::vector<Case> trafficCases()
{
    std::vector<Case> cases{
        {"mixed devices are refused", mixedDevicesAreRefused},
        {"the host cannot read the card", theHostCannotReadTheCard},
        {"waits are counted", waitsAreCounted},
        {"tensors upload together", tensorsUploadTogether},
        {"a step of many passes waits once", aStepOfManyPassesWaitsOnce},
        {"the next batch uploads during this one", theNextBatchUploadsDuringThisOne},
        {"offloading copies in buckets", offloadingCopiesInBuckets},
        {"free memory is not asked each step", freeMemoryIsNotAskedEachStep},
        {"with room the planner takes the images together",
         withRoomThePlannerTakesTheImagesTogether}};
    for (const CatalogueEntry& entry : catalogue()) {
        for (const TaskKind task : entry.tasks) {
            const std::string name =
                task == entry.tasks.front() ? entry.name : entry.name + '/' + nameOf(task);
            if (task == entry.tasks.front() || entry.name == "fcos-resnet18" ||
                entry.name == "faster-rcnn-resnet50")
                cases.push_back({name + " stays under its ceilings",
                                 [=] { staysUnderItsCeilings(name, entry.name, task); }});
        }
    }
    return cases;
}

} // namespace headroom::test
