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

void buildComplete(Graph& graph, const Blueprint& blueprint, Translation& network)
{
    const View view = blueprint.model.view;
    const Canvas canvas =
        canvasFor(graph.addInput("image", Type::Byte, {"height", "width", 3}), view);
    const Values candidates = network.applyTo(canvas.pixels);

    const Cutoff whole = Cutoff::at(blueprint.threshold);
    const Cutoff own = view.tile > 0 ? whole.forTiles() : whole;
    const CutoffValues cutoff{graph.scalar(own.least, Type::Float, thresholdName),
                              graph.scalar(own.uncapped, Type::Float, uncappedName)};
    const Value scores = squeeze(candidates[0], 0);
    Found found = selectFrom(scores, squeeze(candidates[1], 0), std::ssize(blueprint.model.classes),
                             blueprint.selection, cutoff);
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
Values scanned(const Value& images, const Blueprint& blueprint, Translation& network)
{
    const std::int64_t rows = *blueprint.mostRows;
    const auto body = std::make_shared<Graph>("each");
    const Value image = body->addInput(
        {}, Type::Float, {blueprint.rawCanvas->height, blueprint.rawCanvas->width, 3});
    const Values candidates = network.applyTo(unsqueeze(image, 0));
    const Ints columns{std::ssize(blueprint.model.classes), 4};
    for (std::size_t index = 0; index < columns.size(); ++index) {
        const Value table = squeeze(candidates[index], 0);
        const Value missing = body->list({rows}) - extentOf(table, 0);
        body->addOutput({}, padAfter(table, concat({missing, body->list({0})}), 0),
                        {rows, columns[index]});
    }
    return images.graph->addNode("Scan", {images}, {{"body", body}, {"num_scan_inputs", 1}},
                                 {Type::Float, Type::Float});
}

void buildRaw(Graph& graph, const Blueprint& blueprint, Translation& network, std::int64_t rows)
{
    const auto [width, height] = *blueprint.rawCanvas;
    const Value images =
        transpose(graph.addInput("images", Type::Float, {"batch", 3, height, width}), {0, 2, 3, 1});
    const Values candidates =
        blueprint.mostRows ? scanned(images, blueprint, network) : network.applyTo(images);
    graph.addOutput("boxes", candidates[1], {"batch", rows, 4});
    graph.addOutput("scores", candidates[0], {"batch", rows, std::ssize(blueprint.model.classes)});
}

} // namespace

std::vector<Ints> inputsToRecord(const Blueprint& blueprint)
{
    if (blueprint.rawCanvas && !blueprint.mostRows) {
        const auto [width, height] = *blueprint.rawCanvas;
        return {{1, height, width, 3}, {2, height, width, 3}, {3, height, width, 3}};
    }
    // The largest and the smallest show all that can change, and the others tell the sides apart.
    const View view = blueprint.model.view;
    const int largest = std::max(view.tile > 0 ? view.tile : view.size, 8 * inputAlignment);
    const std::int64_t side = aligned({largest, largest}, inputAlignment).width;
    constexpr std::int64_t unit = inputAlignment;
    return {{1, side, side, 3}, {1, unit, unit, 3}, {1, 3 * unit, side, 3}, {1, side, 5 * unit, 3}};
}

void buildDetector(Graph& graph, const Blueprint& blueprint, std::span<const Recording> recordings)
{
    Translation network(recordings, blueprint.weightType);
    const Recording& first = recordings.front();
    if (blueprint.rawCanvas)
        buildRaw(graph, blueprint, network,
                 blueprint.mostRows.value_or(first.slots[first.outputs[0]].shape[1]));
    else
        buildComplete(graph, blueprint, network);
}

Metadata metadataOf(const Blueprint& blueprint)
{
    const auto& [name, classes, view, pretrainedBackbone, levels, learnt] = blueprint.model;
    const Cutoff cutoff = Cutoff::at(blueprint.threshold);
    Metadata metadata{{"format_version", toText(formatVersion)},
                      {"form", blueprint.rawCanvas ? "raw" : "complete"},
                      {"model", name},
                      {"names", toText(classes)},
                      {"threshold", toText(blueprint.threshold)},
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
    if (const Selection& selection = blueprint.selection; blueprint.rawCanvas) {
        metadata["padding"] = toText(paddingGrey);
        metadata["selection"] = toText({{"candidates", selection.candidates},
                                        {"max_iou", selection.maxIou.value_or(1)},
                                        {"most", selection.most},
                                        {"uncapped", cutoff.uncapped}});
    }
    return metadata;
}

} // namespace headroom::onnx
