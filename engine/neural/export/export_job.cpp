#include "engine/neural/export/export_job.h"

#include "engine/neural/export/tracer.h"
#include "engine/neural/weights/loading.h"
#include "engine/neural/weights/weights_file.h"
#include "engine/onnx/detector_graph.h"
#include "engine/onnx/model_file.h"
#include "engine/onnx/segmenter_graph.h"

namespace headroom {
namespace {

/// Its inputs are one chunk's boxes and labels, and then the levels that `network` gives.
std::optional<onnx::Trace> traceRoiHead(const Detector& detector, const onnx::Trace& network)
{
    const RoiHead* head = detector.roiHead();
    if (!head)
        return std::nullopt;
    std::vector inputs{torch::arange(4.F).repeat({head->regionsPerChunk(), 1}),
                       torch::zeros({head->regionsPerChunk()}, torch::kLong)};
    for (std::size_t level = 0; network.outputs.contains(std::to_string(level)); ++level)
        inputs.push_back(
            torch::rand(network.slots[network.outputs.at(std::to_string(level))].shape));
    return traceCall(
        [&] {
            return head->forward(detector.poolerOver(std::span(inputs).subspan(2)), inputs[0],
                                 inputs[1]);
        },
        inputs);
}

void writeOnnx(const ExportJob& job, const EventSink& sink)
{
    const DescribedModel network = trainedNetwork(job.source.description, job.source.file);
    auto* detector = dynamic_cast<Detector*>(network.module.get());
    const onnx::ExportSpec spec{network.description,
                                detector ? detector->postprocessOptions() : PostprocessOptions(),
                                detector ? detector->head().maxCandidates() : std::nullopt,
                                job.threshold,
                                job.source.canvas,
                                job.fp16 ? onnx::Type::Half : onnx::Type::Float};
    const std::vector traces =
        traceCalls(std::bind_front(&Network::rawOutputs, network.module), onnx::inputsToTrace(spec),
                   [&sink] { sink(PulseEvent{}); });
    onnx::Graph graph;
    if (detector)
        onnx::buildDetector(graph, spec, traces, traceRoiHead(*detector, traces.front()));
    else
        onnx::buildSegmenter(graph, spec.model.view, traces, spec.weightType);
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
        writeWeights(job.file, network.description, *network.module,
                     job.fp16 ? torch::kHalf : torch::kFloat);
    }
}

} // namespace headroom
