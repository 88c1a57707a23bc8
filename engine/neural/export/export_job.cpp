#include "engine/neural/export/export_job.h"

#include "engine/neural/export/tracer.h"
#include "engine/neural/weights/loading.h"
#include "engine/neural/weights/weights_file.h"
#include "engine/onnx/detector_graph.h"
#include "engine/onnx/model_file.h"

namespace headroom {
namespace {

void writeOnnx(const ExportJob& job, const EventSink& sink)
{
    const DescribedModel network = trainedNetwork(job.source.description, job.source.file);
    Detector& detector = *network.detector;
    const onnx::ExportSpec spec{network.description,
                                detector.head().postprocessOptions(),
                                detector.head().maxCandidates(),
                                job.threshold,
                                job.source.canvas,
                                job.fp16 ? onnx::Type::Half : onnx::Type::Float};
    const auto pass = [&detector](const Tensor& images) { return detector.rawOutputs(images); };
    onnx::Graph graph;
    onnx::buildDetector(
        graph, spec, traceCalls(pass, onnx::inputsToTrace(spec), [&sink] { sink(PulseEvent{}); }));
    onnx::writeModel(job.file, graph, onnx::metadataOf(spec));
}

} // namespace

void runExportJob(const ExportJob& job, const EventSink& sink)
{
    if (job.onnx) {
        writeOnnx(job, sink);
        sink(PulseEvent{});
        onnx::checkModel(job.file);
    } else {
        const DescribedModel network = trainedNetwork(job.source.description, job.source.file);
        writeWeights(job.file, network.description, *network.detector,
                     job.fp16 ? torch::kHalf : torch::kFloat);
    }
}

} // namespace headroom
