#include "engine/neural/jobs.h"

#include "engine/core/overloaded.h"
#include "engine/core/system.h"
#include "engine/core/text.h"
#include "engine/imaging/image_file.h"
#include "engine/neural/models/factory.h"
#include "engine/neural/prediction.h"
#include "engine/neural/training/checkpoint.h"
#include "engine/neural/training/train_job.h"

#include <ATen/Parallel.h>
#include <ATen/Version.h>
#include <opencv2/core/utility.hpp>
#include <torch/version.h>

namespace headroom {
namespace {

void runPredictJob(const PredictJob& job, const EventSink& sink,
                   const std::function<bool()>& stopRequested)
{
    std::optional<SafetensorsReader> checkpoint(job.checkpoint);
    const ModelDescription description = ModelDescription::of(*checkpoint);
    const std::shared_ptr<Detector> model = buildDetector(description);
    readTrainedWeights(*checkpoint, model->state());
    checkpoint.reset(); // A live run may want to replace the file, which Windows would refuse.

    for (const Path& file : job.images) {
        if (stopRequested())
            return;
        DetectionsEvent event;
        try {
            const cv::Mat rgb = readImage(file);
            event = {sizeOf(rgb), predict(*model, rgb, description.inputSize, job.threshold)};
        } catch (const Error& error) {
            event.problem = error.cause();
        }
        sink(event);
    }
}

void countParameters(const EventSink& sink)
{
    for (const CatalogueEntry& entry : catalogue()) {
        ModelEvent event{entry.name};
        const ModelDescription description{.name = entry.name,
                                           .classes = {"object"},
                                           .pretrainedBackbone =
                                               entry.pretrainedBackbone.has_value()};
        for (const Tensor& parameter : buildDetector(description)->parameters())
            event.parameters += parameter.numel();
        sink(event);
    }
}

SystemEvent describeSystem()
{
    // A broken installation should show here rather than in the first step of a run.
    const Tensor ones = torch::ones({2, 8, 4, 4});
    if (torch::conv2d(ones, ones).sum().item<double>() != 4 * 8 * 4 * 4)
        throw failure("LibTorch computes a wrong result on this machine");

    const HostMemory memory = hostMemory();
    const std::string cpu =
        std::format("{}, {}", counted(static_cast<std::size_t>(usableCores()), "core"),
                    at::get_cpu_capability());
    return {{{"cpu", cpu, memory.total, memory.available}},
            {{"libtorch", TORCH_VERSION}, {"opencv", cv::getVersionString()}}};
}

} // namespace

void runJob(const Job& job, const EventSink& sink, const std::function<bool()>& stopRequested)
{
    // Denormal numbers, which pretrained weights and Adam's state have, slow some CPUs manyfold.
    at::globalContext().setFlushDenormal(true);
    at::set_num_threads(usableCores());
    // The loader has threads of its own.
    cv::setNumThreads(0);

    std::visit(
        Overloaded{[&](const TrainJob& train) { runTrainJob(train, sink, stopRequested); },
                   [&](const PredictJob& predict) { runPredictJob(predict, sink, stopRequested); },
                   [&](const ModelsJob&) { countParameters(sink); },
                   [&](const SystemJob&) { sink(describeSystem()); }},
        job);
}

} // namespace headroom
