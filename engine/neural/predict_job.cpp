#include "engine/neural/predict_job.h"

#include "engine/core/stopwatch.h"
#include "engine/imaging/image_file.h"
#include "engine/imaging/image_memory.h"
#include "engine/metrics/seams.h"
#include "engine/neural/boxes/candidates.h"
#include "engine/neural/device/cpu_device.h"
#include "engine/neural/prediction.h"
#include "engine/neural/training/network.h"
#include "engine/onnx/session.h"

namespace headroom {
namespace {

Finder ownFinder(const PredictJob& job, const ModelDescription& description)
{
    const Network network = trainedNetwork(description, job.checkpoint);
    const auto find = [network](const cv::Mat& canvas, double threshold) {
        return finderOf(*network.detector)(canvas, threshold);
    };
    return framed(find, description.view, job.canvas);
}

Finder completeFileFinder(const PredictJob& job, View view)
{
    const auto least =
        static_cast<float>(view.tile > 0 ? tileThresholdFor(job.threshold) : job.threshold);
    const auto session = std::make_shared<onnx::Session>(
        job.exported, job.asWritten ? std::nullopt : std::optional(least));
    return [session](const cv::Mat& rgb, double /*threshold*/) { return session->detect(rgb); };
}

Finder rawFileFinder(const PredictJob& job, View view)
{
    const auto session = std::make_shared<onnx::Session>(job.exported);
    const auto find = [session, selection = session->selection()](const cv::Mat& canvas,
                                                                  double threshold) {
        const auto tableOf = [](const cv::Mat& batch) {
            return torch::from_blob(batch.data, {batch.size[1], batch.size[2]});
        };
        const auto [scores, boxes] = session->candidates({canvas});
        return selectDetections(tableOf(scores), tableOf(boxes), selection, threshold);
    };
    return framed(find, view, job.canvas);
}

Finder finderFor(const PredictJob& job, const ModelDescription& description)
{
    if (job.exported.empty())
        return ownFinder(job, description);
    return job.canvas ? rawFileFinder(job, description.view)
                      : completeFileFinder(job, description.view);
}

} // namespace

void runPredictJob(const PredictJob& job, const EventSink& sink,
                   const std::function<bool()>& stopRequested)
{
    // Its pools keep the pages of one pass for the next, which the system would have to clear anew.
    const CpuDevice pools(&imagePool());
    const ModelDescription description = job.model();
    const Finder finder = finderFor(job, description);
    const auto pulse = [&sink] { sink(PulseEvent{}); };
    for (const Path& file : job.images) {
        if (stopRequested())
            return;
        DetectionsEvent event;
        try {
            const cv::Mat rgb = readImage(file, description.levels);
            const Stopwatch watch;
            event = {sizeOf(rgb), predict(finder, rgb, description.view, job.threshold, pulse)};
            event.seconds = watch.seconds();
        } catch (const Error& error) {
            if (error.kind() != Error::Kind::BadInput)
                throw;
            event.problem = error.cause();
        }
        sink(event);
    }
}

} // namespace headroom
