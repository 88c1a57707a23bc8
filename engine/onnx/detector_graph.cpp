#include "engine/onnx/detector_graph.h"

#include "engine/core/version.h"
#include "engine/imaging/resize.h"
#include "engine/onnx/postprocessing.h"
#include "engine/onnx/preprocessing.h"
#include "engine/onnx/region_scan.h"
#include "engine/onnx/rotated_boxes.h"
#include "engine/onnx/translation.h"
#include "engine/postprocessing/tile_merging.h"
#include "engine/tasks/task.h"
#include "engine/text/json.h"

namespace headroom::onnx {
namespace {

constexpr int formatVersion = 1;

/// Height and width -> width, height, width, height
Value perCorner(const Value& size)
{
    return cast(gather(size, size.graph->list({1, 0, 1, 0})), Type::Float);
}

/// From the network's input to the image.
void moveToSource(std::map<std::string, Graph::Port>& outputs, const Value& scale,
                  const Value& source)
{
    for (auto& [name, port] : outputs) {
        Value& value = port.value;
        if (name == "boxes")
            value = minimum(maximum(value * scale, 0.0), source);
        else if (name == "mask_boxes")
            value = value * scale;
        else if (name == "corners")
            value = value * slice(scale, 0, 0, 2);
        else if (name == "keypoints")
            value = concat({minimum(maximum(slice(value, 2, 0, 2) * slice(scale, 0, 0, 2), 0.0),
                                    slice(source, 0, 0, 2)),
                            slice(value, 2, 2, 3)},
                           2);
    }
}

CandidateValues candidatesIn(const NamedValues& raw)
{
    return {squeeze(raw.at("scores"), 0), squeeze(raw.at("boxes"), 0),
            raw.contains("rotated") ? std::optional(squeeze(raw.at("rotated"), 0)) : std::nullopt};
}

void buildComplete(Graph& graph, const ExportSpec& spec, TraceTranslator& network,
                   const std::optional<Trace>& roiHead)
{
    const InputView view = spec.model.view;
    const NetworkInput canvas =
        preprocess(graph.addInput("image", Type::Byte, {"height", "width", 3}), view);
    const NamedValues raw = network.applyTo({canvas.pixels});

    const ScoreCutoff whole = ScoreCutoff::at(spec.threshold);
    const ScoreCutoff own = view.isTiled() ? whole.forTiles() : whole;
    const CutoffValues cutoff{graph.scalar(own.least, Type::Float, thresholdName),
                              graph.scalar(own.uncapped, Type::Float, uncappedName)};
    DetectionValues found = postprocess(candidatesIn(raw), std::ssize(spec.model.classes),
                                        spec.postprocessOptions, cutoff);
    const Value content = perCorner(canvas.content);
    found = found.withAreaIn(content);
    if (view.isTiled())
        found = found.limited(mostPerTile, cutoff.uncapped);

    std::map<std::string, Graph::Port> outputs{{"boxes", {found.boxes, {"n", 4}}},
                                               {"scores", {found.scores, {"n"}}},
                                               {"labels", {found.labels, {"n"}}}};
    if (found.rotated)
        outputs["corners"] = {cornersOf(*found.rotated), {"n", 4, 2}};
    Values levels;
    while (raw.contains(std::to_string(levels.size())))
        levels.push_back(raw.at(std::to_string(levels.size())));
    if (roiHead)
        outputs.merge(scanRegions(*roiHead, levels, found, spec.weightType));
    const Value source = perCorner(canvas.source);
    moveToSource(outputs, source / content, source);

    std::vector<std::string> names{"boxes", "scores", "labels"};
    std::ranges::copy(Task::of(spec.model.task).exportOutputs(), std::back_inserter(names));
    for (const std::string& name : names)
        graph.addOutput(name, outputs.at(name).value, outputs.at(name).shape);
}

/// Runs a network that takes one image over a batch, and fills its rows up with zeros.
NamedValues scanned(const Value& images, const ExportSpec& spec, TraceTranslator& network)
{
    const std::int64_t rows = *spec.maxCandidates;
    const auto body = std::make_shared<Graph>("each");
    const Value image =
        body->addInput({}, Type::Float, {spec.rawCanvas->height, spec.rawCanvas->width, 3});
    const NamedValues candidates = network.applyTo({unsqueeze(image, 0)});
    const auto addPadded = [&](const std::string& name, std::int64_t columns) {
        const Value table = squeeze(candidates.at(name), 0);
        const Value missing = body->list({rows}) - extentOf(table, 0);
        body->addOutput({}, padAfter(table, concat({missing, body->list({0})}), 0),
                        {rows, columns});
    };
    addPadded("scores", std::ssize(spec.model.classes));
    addPadded("boxes", 4);
    const Values results = images.graph->addNode(
        "Scan", {images}, {{"body", body}, {"num_scan_inputs", 1}}, {Type::Float, Type::Float});
    return {{"scores", results[0]}, {"boxes", results[1]}};
}

void buildRaw(Graph& graph, const ExportSpec& spec, TraceTranslator& network, std::int64_t rows)
{
    const auto [width, height] = *spec.rawCanvas;
    const Value images =
        transpose(graph.addInput("images", Type::Float, {"batch", 3, height, width}), {0, 2, 3, 1});
    const NamedValues candidates =
        spec.maxCandidates ? scanned(images, spec, network) : network.applyTo({images});
    graph.addOutput("boxes", candidates.at("boxes"), {"batch", rows, 4});
    graph.addOutput("scores", candidates.at("scores"),
                    {"batch", rows, std::ssize(spec.model.classes)});
}

Json describeSkeletons(const std::vector<Skeleton>& skeletons)
{
    const KeypointChannels channels = KeypointChannels::of(skeletons);
    Json json = Json::array();
    for (const Skeleton& skeleton : skeletons)
        json.push_back({{"names", skeleton.names},
                        {"rows", channels.byClass[json.size()]},
                        {"edges", skeleton.edges}});
    return json;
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
    const int largest = std::max(view.side(), 8 * view.sizeMultiple);
    const std::int64_t side = view.padded({largest, largest}).width;
    const std::int64_t unit = view.sizeMultiple;
    return {{1, side, side, 3}, {1, unit, unit, 3}, {1, 3 * unit, side, 3}, {1, side, 5 * unit, 3}};
}

void buildDetector(Graph& graph, const ExportSpec& spec, std::span<const Trace> traces,
                   const std::optional<Trace>& roiHead)
{
    TraceTranslator network(traces, spec.weightType);
    const Trace& first = traces.front();
    if (spec.rawCanvas)
        buildRaw(graph, spec, network,
                 spec.maxCandidates.value_or(first.slots[first.outputs.at("scores")].shape[1]));
    else
        buildComplete(graph, spec, network, roiHead);
}

Metadata metadataOf(const ExportSpec& spec)
{
    const InputView view = spec.model.view;
    const PixelMapping& mapping = spec.model.mapping;
    const ScoreCutoff cutoff = ScoreCutoff::at(spec.threshold);
    Metadata metadata{{"format_version", toText(formatVersion)},
                      {"form", spec.rawCanvas ? "raw" : "complete"},
                      {"model", spec.model.name},
                      {"task", nameOf(spec.model.task)},
                      {"names", toText(spec.model.classes)},
                      {"threshold", toText(spec.threshold)},
                      {"size", toText(view.side())},
                      {"bands", toText(mapping.bands.value_or(firstBands))}};
    if (!spec.model.skeletons.empty())
        metadata["skeletons"] = toText(describeSkeletons(spec.model.skeletons));
    if (const std::optional<Levels>& levels = mapping.levels)
        metadata["levels"] = toText({{"black", levels->black}, {"white", levels->white}});
    if (spec.model.task == TaskKind::Semantic)
        metadata.erase("threshold");
    else if (view.isTiled())
        metadata["tiling"] = toText({{"tile", view.tile.value_or(0)},
                                     {"overlap", view.side() / 4},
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
