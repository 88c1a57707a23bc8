#include "engine/onnx/region_scan.h"

#include "engine/onnx/translation.h"

namespace headroom::onnx {

std::map<std::string, Graph::Port> scanRegions(const Trace& head, const Values& levels,
                                               const DetectionValues& found, Type weightType)
{
    const std::int64_t chunk = head.slots.front().shape.front();
    const auto body = std::make_shared<Graph>("region");
    Values inputs{body->addInput({}, Type::Float, {chunk, 4}),
                  body->addInput({}, Type::Long, {chunk})};
    for (const Value& level : levels)
        inputs.push_back(body->borrow(level));
    for (const auto& [name, output] : TraceTranslator({&head, 1}, weightType).applyTo(inputs)) {
        const Ints& shape = head.slots[head.outputs.at(name)].shape;
        body->addOutput({}, output, {shape.begin(), shape.end()});
    }

    // Runtimes refuse to scan nothing, so there is always one row of padding at least.
    Graph& graph = *found.boxes.graph;
    const Value count = extentOf(found.boxes, 0);
    const Value rows = minimum(
        range((count / static_cast<double>(chunk) + 1.0) * static_cast<double>(chunk)), count);
    const Value boxes =
        gather(concat({found.boxes, reshape(graph.floats({0, 0, 1, 1}), {1, 4})}), rows);
    const Value labels = gather(concat({found.labels, graph.list({0})}), rows);
    const Values results = graph.addNode(
        "Scan", {reshape(boxes, {-1, chunk, 4}), reshape(labels, {-1, chunk})},
        {{"body", body}, {"num_scan_inputs", 2}}, std::vector(head.outputs.size(), Type::Float));

    std::map<std::string, Graph::Port> outputs;
    for (const auto& [name, slot] : head.outputs) {
        Ints shape = head.slots[slot].shape;
        shape.front() = -1;
        Graph::Port port{gather(reshape(results[outputs.size()], shape), range(count)),
                         {shape.begin(), shape.end()}};
        port.shape.front() = "n";
        outputs[name] = port;
    }
    return outputs;
}

} // namespace headroom::onnx
