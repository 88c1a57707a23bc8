#include "engine/onnx/segmenter_graph.h"

#include "engine/onnx/preprocessing.h"
#include "engine/onnx/translation.h"
#include "engine/postprocessing/label_maps.h"

namespace headroom::onnx {
namespace {

/// Where the network looks along one side of the image. All but `starts` are sizes.
struct Windows {
    Value length; ///< Of the image.
    Value starts;
    Value side;  ///< Of each, in the image.
    Value input; ///< What that is resized to.

    /// As `tilesOf` places them.
    static Windows ofTiles(const Value& length, int tile)
    {
        const int step = tile - tile / 4;
        const double stride = step;
        const Value side = minimum(length, static_cast<double>(tile));
        const Value moves = (length - side + (stride - 1)) / stride;
        return {length, range(moves + 1.0) * (length - side) / maximum(moves, 1.0), side, side};
    }

    /// How much each pixel takes of each window's cells. -> [length, windows * cells]
    Value weightsOver(const Value& cells) const
    {
        const auto real = [](const Value& whole) { return cast(whole, Type::Float); };
        const Value offsets = unsqueeze(real(unsqueeze(range(length), 1) - starts) + 0.5, 2);
        const Value scale = real(input) / real(side) / static_cast<double>(LogitMap::stride);
        const Value places = minimum(maximum(offsets * scale - 0.5, 0.0), real(cells) - 1.0);
        const Value nearness =
            maximum(node("Abs", {places - real(range(cells))}) * -1.0 + 1.0, 0.0);
        return reshape(nearness * maximum(minimum(offsets, real(side) - offsets), 0.0), {0, -1});
    }
};

/// -> [windows down, windows across, rows, columns, labels]
Value logitsOfTiles(const Value& image, const Windows& down, const Windows& across, InputView view,
                    TraceTranslator& network, std::int64_t labels)
{
    const auto body = std::make_shared<Graph>("tile");
    const Value corner = body->addInput({}, Type::Long, {2});
    const Value size = body->borrow(concat({down.side, across.side}));
    const Value tile =
        node("Slice", {body->borrow(image), corner, corner + size, body->list({0, 1})});
    body->addOutput({}, squeeze(network.applyTo({preprocess(tile, view).pixels}).at("logits"), 0),
                    {"rows", "columns", labels});

    const Value counts = concat({extentOf(down.starts, 0), extentOf(across.starts, 0)});
    const auto forEachTile = [&counts](const Value& starts) {
        return reshape(node("Expand", {starts, counts}), {-1, 1});
    };
    const Value corners =
        concat({forEachTile(unsqueeze(down.starts, 1)), forEachTile(across.starts)}, 1);
    const Value all =
        image.graph
            ->addNode("Scan", {corners}, {{"body", body}, {"num_scan_inputs", 1}}, {Type::Float})
            .front();
    return node("Reshape",
                {all, concat({counts, node(Type::Long, "Shape", {all}, {{"start", 1}})})});
}

/// One label at a time, so that logits never exist at the image's resolution for all of them.
/// `logits` is as `logitsOfTiles` gives it. -> [height, width]
Value bestLabels(const Value& logits, const Windows& down, const Windows& across,
                 std::int64_t labels)
{
    Graph& graph = *logits.graph;
    const Value rowWeights = down.weightsOver(extentOf(logits, 2));
    const Value columnWeights = transpose(across.weightsOver(extentOf(logits, 3)), {1, 0});
    const Value mosaics =
        node("Reshape",
             {transpose(logits, {4, 0, 2, 1, 3}),
              concat({graph.list({labels}), extentOf(rowWeights, 1), extentOf(columnWeights, 0)})});

    const auto body = std::make_shared<Graph>("label");
    const Value highest = body->addInput({}, Type::Float, {"height", "width"});
    const Value best = body->addInput({}, Type::Long, {"height", "width"});
    const Value mosaic = body->addInput({}, Type::Float, {"mosaic_rows", "mosaic_columns"});
    const Value label = body->addInput({}, Type::Long, {});
    const Value own = node("MatMul", {node("MatMul", {body->borrow(rowWeights), mosaic}),
                                      body->borrow(columnWeights)});
    body->addOutput({}, maximum(highest, own), {"height", "width"});
    body->addOutput({}, where(own > highest, label, best), {"height", "width"});

    const auto filled = [&](double number, Type type) {
        return node("Expand", {graph.scalar(number, type), concat({down.length, across.length})});
    };
    return graph
        .addNode("Scan",
                 {filled(-HUGE_VAL, Type::Float), filled(0, Type::Long), mosaics,
                  range(graph.list({labels}))},
                 {{"body", body}, {"num_scan_inputs", 2}}, {Type::Float, Type::Long})
        .back();
}

} // namespace

void buildSegmenter(Graph& graph, InputView view, std::span<const Trace> traces, Type weightType)
{
    TraceTranslator network(traces, weightType);
    const std::int64_t labels =
        traces.front().slots[traces.front().outputs.at("logits")].shape.back();
    const Value image = graph.addInput("image", Type::Byte, {"height", "width", 3});
    const auto finish = [&](const Value& logits, const Windows& down, const Windows& across) {
        graph.addOutput(labelMapName, bestLabels(logits, down, across, labels),
                        {"height", "width"});
    };
    if (view.isTiled()) {
        const Windows down = Windows::ofTiles(extentOf(image, 0), view.side());
        const Windows across = Windows::ofTiles(extentOf(image, 1), view.side());
        finish(logitsOfTiles(image, down, across, view, network, labels), down, across);
        return;
    }
    const NetworkInput canvas = preprocess(image, view);
    const auto whole = [&](std::int64_t axis) {
        const Value length = extentOf(image, axis);
        return Windows{length, graph.list({0}), length, slice(canvas.content, 0, axis, axis + 1)};
    };
    finish(unsqueeze(network.applyTo({canvas.pixels}).at("logits"), 0), whole(0), whole(1));
}

} // namespace headroom::onnx
