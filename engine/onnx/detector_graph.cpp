#include "engine/onnx/detector_graph.h"

#include "engine/catalogue/catalogue.h"
#include "engine/core/version.h"
#include "engine/imaging/resize.h"
#include "engine/onnx/postprocessing.h"
#include "engine/onnx/preprocessing.h"
#include "engine/onnx/translation.h"
#include "engine/postprocessing/tile_merging.h"
#include "engine/text/json.h"

namespace headroom::onnx {
namespace {

constexpr int formatVersion = 1;

/// Height and width -> width, height, width, height
Value perCorner(const Value& size)
{
    return cast(gather(size, size.graph->list({1, 0, 1, 0})), Type::Float);
}

void buildComplete(Graph& graph, const ExportSpec& spec, TraceTranslator& network)
{
    const InputView view = spec.model.view;
    const NetworkInput canvas =
        preprocess(graph.addInput("image", Type::Byte, {"height", "width", 3}), view);
    const Values candidates = network.applyTo(canvas.pixels);

    const ScoreCutoff whole = ScoreCutoff::at(spec.threshold);
    const ScoreCutoff own = view.tile > 0 ? whole.forTiles() : whole;
    const CutoffValues cutoff{graph.scalar(own.least, Type::Float, thresholdName),
                              graph.scalar(own.uncapped, Type::Float, uncappedName)};
    const Value scores = squeeze(candidates[0], 0);
    DetectionValues found =
        postprocess(scores, squeeze(candidates[1], 0), std::ssize(spec.model.classes),
                    spec.postprocessOptions, cutoff);
    const Value source = perCorner(canvas.source);
    found.boxes = minimum(maximum(found.boxes * (source / perCorner(canvas.content)), 0.0), source);
    found = found.withArea();
    if (view.tile > 0)
        found = found.limited(mostPerTile, cutoff.uncapped);

    graph.addOutput("boxes", found.boxes, {"n", 4});
    graph.addOutput("scores", found.scores, {"n"});
    graph.addOutput("labels", found.labels, {"n"});
}

/// Runs a network that takes one image over a batch, and fills its rows up with zeros.
Values scanned(const Value& images, const ExportSpec& spec, TraceTranslator& network)
{
    const std::int64_t rows = *spec.maxCandidates;
    const auto body = std::make_shared<Graph>("each");
    const Value image =
        body->addInput({}, Type::Float, {spec.rawCanvas->height, spec.rawCanvas->width, 3});
    const Values candidates = network.applyTo(unsqueeze(image, 0));
    const Ints columns{std::ssize(spec.model.classes), 4};
    for (std::size_t index = 0; index < columns.size(); ++index) {
        const Value table = squeeze(candidates[index], 0);
        const Value missing = body->list({rows}) - extentOf(table, 0);
        body->addOutput({}, padAfter(table, concat({missing, body->list({0})}), 0),
                        {rows, columns[index]});
    }
    return images.graph->addNode("Scan", {images}, {{"body", body}, {"num_scan_inputs", 1}},
                                 {Type::Float, Type::Float});
}

void buildRaw(Graph& graph, const ExportSpec& spec, TraceTranslator& network, std::int64_t rows)
{
    const auto [width, height] = *spec.rawCanvas;
    const Value images =
        transpose(graph.addInput("images", Type::Float, {"batch", 3, height, width}), {0, 2, 3, 1});
    const Values candidates =
        spec.maxCandidates ? scanned(images, spec, network) : network.applyTo(images);
    graph.addOutput("boxes", candidates[1], {"batch", rows, 4});
    graph.addOutput("scores", candidates[0], {"batch", rows, std::ssize(spec.model.classes)});
}

} // namespace

std::vector<Ints> inputsToTrace(const ExportSpec& spec)
{
    if (spec.rawCanvas && !spec.maxCandidates) {
        const auto [width, height] = *spec.rawCanvas;
        return {{1, height, width, 3}, {2, height, width, 3}, {3, height, width, 3}};
    }
    // The largest and the smallest show all that can change, and the others tell the sides apart.
    const InputView view = spec.model.view;
    const int largest = std::max(view.tile > 0 ? view.tile : view.size, 8 * inputAlignment);
    const std::int64_t side = aligned({largest, largest}, inputAlignment).width;
    constexpr std::int64_t unit = inputAlignment;
    return {{1, side, side, 3}, {1, unit, unit, 3}, {1, 3 * unit, side, 3}, {1, side, 5 * unit, 3}};
}

void buildDetector(Graph& graph, const ExportSpec& spec, std::span<const Trace> traces)
{
    TraceTranslator network(traces, spec.weightType);
    const Trace& first = traces.front();
    if (spec.rawCanvas)
        buildRaw(graph, spec, network,
                 spec.maxCandidates.value_or(first.slots[first.outputs[0]].shape[1]));
    else
        buildComplete(graph, spec, network);
}

Metadata metadataOf(const ExportSpec& spec)
{
    const auto& [name, classes, view, pretrainedBackbone, levels, learnt] = spec.model;
    const ScoreCutoff cutoff = ScoreCutoff::at(spec.threshold);
    Metadata metadata{{"format_version", toText(formatVersion)},
                      {"form", spec.rawCanvas ? "raw" : "complete"},
                      {"model", name},
                      {"names", toText(classes)},
                      {"threshold", toText(spec.threshold)},
                      {"size", toText(view.tile > 0 ? view.tile : view.size)}};
    if (levels)
        metadata["levels"] = toText({{"black", levels->black}, {"white", levels->white}});
    if (view.tile > 0)
        metadata["tiling"] = toText({{"tile", view.tile},
                                     {"overlap", view.tile / 4},
                                     {"threshold", cutoff.forTiles().least},
                                     {"most_per_tile", mostPerTile},
                                     {"uncapped", cutoff.uncapped},
                                     {"edge_margin", seamMargin},
                                     {"least_agreement", leastAgreement}});
    if (const PostprocessOptions& postprocessOptions = spec.postprocessOptions; spec.rawCanvas) {
        metadata["padding"] = toText(paddingGrey);
        metadata["selection"] = toText({{"candidates", postprocessOptions.candidates},
                                        {"max_iou", postprocessOptions.maxIou.value_or(1)},
                                        {"most", postprocessOptions.most},
                                        {"uncapped", cutoff.uncapped}});
    }
    return metadata;
}

} // namespace headroom::onnx
