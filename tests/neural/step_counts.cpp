#include "tests/neural/step_counts.h"

#include "engine/catalogue/catalogue.h"
#include "engine/neural/stepping/learner.h"
#include "engine/neural/stepping/probe.h"
#include "engine/neural/stepping/synthetic.h"
#include "tests/neural/simulated_card.h"

namespace headroom::test {

CardCounts countsOfStep(const std::string& model, int side, int batch, TaskKind task)
{
    const Settings settings{.model = model, .task = task};
    const bool pretrained = catalogueEntry(model).pretrained.has_value();
    const ProbeConfig config{.model = model,
                             .pretrainedBackbone = pretrained,
                             .freeze = pretrained ? settings.effectiveFreeze() : 0,
                             .classes = 3,
                             .task = settings.effectiveTask(),
                             .keypointChannels = 17};
    const SimulatedMachine machine(64 * gibibyte, {.skipsConvolutions = true});
    Learner learner(std::bind_front(buildProbeModel, config), machine, settings);
    learner.setOffload(Offload::Off);
    learner.givesFiniteLoss(); // Works out what a model keeps from step to step.
    machine.card().takeCounts();

    Gradient gradient = learner.computeGradient(
        syntheticBatch({side, side}, batch, typicalObjects),
        {.precision = Precision::Bf16, .microBatch = batch, .headBatch = batch});
    gradient.norm = 2 * settings.clipNorm; // So that it is clipped.
    learner.commit(gradient, 1e-4, 1);
    return machine.card().takeCounts();
}

} // namespace headroom::test
