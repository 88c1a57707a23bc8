// The worker's jobs on the simulated card, with real images and the published weights.

#include "engine/commands/dataset/import.h"
#include "engine/commands/runs/weights.h"
#include "engine/neural/inference/predict_job.h"
#include "engine/neural/stepping/probe.h"
#include "engine/neural/training/train_job.h"
#include "engine/project/project.h"
#include "engine/project/run_folder.h"
#include "tests/neural/cases.h"
#include "tests/neural/simulated_card.h"
#include "tests/support/fixtures.h"

#include <iostream>

namespace headroom::test {
namespace {

template <typename Kind>
EventSink collecting(std::vector<Kind>& found)
{
    return [&found](const Event& event) {
        if (const auto* one = std::get_if<Kind>(&event))
            found.push_back(*one);
    };
}

/// With eight of its val images.
Dataset bloodSmears(const Path& project)
{
    const char* folder = std::getenv("HEADROOM_DATA");
    if (!folder || !fs::exists(pathFromUtf8(folder) / "bccd"))
        throw Skipped("HEADROOM_DATA does not name a folder with bccd");
    importDataset({.source = pathFromUtf8(folder) / "bccd"}, project, {});
    Dataset dataset = Project::open(project).dataset();
    int seen = 0;
    std::erase_if(dataset.images,
                  [&seen](const Image& image) { return image.split == Split::Val && ++seen > 8; });
    return dataset;
}

Path publishedWeights(Settings settings)
try {
    return findInitialWeights(settings, {}).value();
} catch (const Error& error) {
    if (error.kind() != Error::Kind::Offline)
        throw;
    throw Skipped(error.what());
}

Profile profileOnCard(const Settings& settings, const Dataset& dataset)
{
    const ProbeConfig config{settings.model,
                             true,
                             settings.effectiveFreeze(),
                             static_cast<int>(dataset.classes.size()),
                             {DeviceId::cuda(0)},
                             Precision::Bf16};
    return probe(config, std::bind_front(buildProbeModel, config),
                 SimulatedMachine(2 * gibibyte, {.skipsConvolutions = true}));
}

void theDenseModelLearnsBloodSmearsOnACard()
{
    const Scratch scratch;
    const Dataset dataset = bloodSmears(scratch / "project");
    const Settings settings{.model = "fcos-resnet18", .size = 320, .steps = 8, .batch = 4};
    const RunFolder run = RunFolder::create(scratch / "run", settings, dataset,
                                            {.initialWeights = publishedWeights(settings)});
    const Profile profile = profileOnCard(settings, dataset);

    const SimulatedMachine machine(2 * gibibyte);
    std::vector<StepEvent> steps;
    std::vector<ValidationEvent> validations;
    std::vector<EndEvent> ends;
    const auto hear = [&](const Event& event) {
        for (const EventSink& sink : {collecting(steps), collecting(validations), collecting(ends)})
            sink(event);
    };
    runTrainJob({run.path(), profile}, machine, hear, [] { return Control(); });
    const EndEvent& end = ends.at(0);
    std::cout << std::format("loss {:.2f} to {:.2f}, AP50 {:.3f}; {} used of {} forecast\n",
                             steps.at(0).loss, steps.back().loss,
                             validations.at(0).metrics.valueOf("ap50"), formatBytes(end.peakMemory),
                             formatBytes(end.predictedPeak));
    expect(end.status == RunStatus::Finished && end.recoveries == 0 && steps.size() == 8);
    expect(steps.back().loss < steps.front().loss && validations.at(0).metrics.valueOf("ap50") > 0);

    PredictJob job{.model = ModelSource::ofCheckpoint(run.bestCheckpoint()),
                   .cutoff = ScoreCutoff::forScoring()};
    for (const Image* image : dataset.validationImages())
        job.images.push_back(image->file);
    std::vector<DetectionsEvent> onCard;
    std::vector<DetectionsEvent> onCpu;
    ModelCache models;
    runPredictJob(job, machine, models, collecting(onCard), [] { return false; });
    runPredictJob(job, Hardware::open({DeviceId::cpu()}), models, collecting(onCpu),
                  [] { return false; });
    expect(onCard.size() == 8 && onCpu.size() == 8);
    for (std::size_t index = 0; index < onCpu.size(); ++index) {
        const Detection& found = onCard[index].detections.at(0);
        const Detection& expected = onCpu[index].detections.at(0);
        expect(intersectionOverUnion(found.shape.box, expected.shape.box) > 0.99 &&
               std::abs(found.score - expected.score) < 1e-4);
    }
}

} // namespace

std::vector<Case> realDataCases()
{
    return {
        {"the dense model learns blood smears on a card", theDenseModelLearnsBloodSmearsOnACard}};
}

} // namespace headroom::test
