#include "engine/onnx/model_file.h"

#include "engine/core/error.h"
#include "engine/core/files.h"
#include "engine/core/overloaded.h"
#include "engine/core/version.h"

#include <onnx/checker.h>
#include <onnx/onnx_pb.h>

namespace headroom::onnx {
namespace {

using ::onnx::AttributeProto;

constexpr int operatorSet = 17;
/// The oldest that goes with that set, so that older runtimes read the file.
constexpr int irVersion = 8;

void describe(const Graph& graph, ::onnx::GraphProto& proto);

void describe(const Graph::Port& port, ::onnx::ValueInfoProto& proto)
{
    proto.set_name(port.value.name);
    ::onnx::TypeProto_Tensor& tensor = *proto.mutable_type()->mutable_tensor_type();
    tensor.set_elem_type(static_cast<int>(port.value.type));
    for (const Graph::Dimension& dimension : port.shape) {
        auto& described = *tensor.mutable_shape()->add_dim();
        std::visit(Overloaded{[&](std::int64_t size) { described.set_dim_value(size); },
                              [&](const std::string& name) { described.set_dim_param(name); }},
                   dimension);
    }
}

void describe(const Attribute& attribute, AttributeProto& proto)
{
    const Overloaded store{[&](std::int64_t number) {
                               proto.set_i(number);
                               return AttributeProto::INT;
                           },
                           [&](float number) {
                               proto.set_f(number);
                               return AttributeProto::FLOAT;
                           },
                           [&](const std::string& text) {
                               proto.set_s(text);
                               return AttributeProto::STRING;
                           },
                           [&](const Ints& numbers) {
                               proto.mutable_ints()->Assign(numbers.begin(), numbers.end());
                               return AttributeProto::INTS;
                           },
                           [&](const std::shared_ptr<Graph>& graph) {
                               describe(*graph, *proto.mutable_g());
                               return AttributeProto::GRAPH;
                           }};
    proto.set_type(std::visit(store, attribute));
}

void describe(const Graph::Node& node, ::onnx::NodeProto& proto)
{
    proto.set_op_type(node.operation);
    proto.set_name(node.operation + '_' + node.outputs.front().name);
    for (const Value& input : node.inputs)
        proto.add_input(input.name);
    for (const Value& output : node.outputs)
        proto.add_output(output.name);
    for (const auto& [name, attribute] : node.attributes) {
        AttributeProto& described = *proto.add_attribute();
        described.set_name(name);
        describe(attribute, described);
    }
}

void describe(const Graph& graph, ::onnx::GraphProto& proto)
{
    proto.set_name("detector");
    for (const Graph::Port& port : graph.inputs())
        describe(port, *proto.add_input());
    for (const Graph::Port& port : graph.outputs())
        describe(port, *proto.add_output());
    for (const Graph::Node& node : graph.nodes())
        describe(node, *proto.add_node());
    for (const auto& [value, shape, data] : graph.constants()) {
        ::onnx::TensorProto& tensor = *proto.add_initializer();
        tensor.set_name(value.name);
        tensor.set_data_type(static_cast<int>(value.type));
        tensor.mutable_dims()->Assign(shape.begin(), shape.end());
        tensor.set_raw_data(*data);
    }
}

} // namespace

void writeModel(const Path& file, const Graph& graph, const Metadata& metadata)
{
    ::onnx::ModelProto model;
    model.set_ir_version(irVersion);
    model.add_opset_import()->set_version(operatorSet);
    model.set_producer_name("Headroom");
    model.set_producer_version(productVersion());
    for (const auto& [key, value] : metadata) {
        ::onnx::StringStringEntryProto& entry = *model.add_metadata_props();
        entry.set_key(key);
        entry.set_value(value);
    }
    describe(graph, *model.mutable_graph());
    writeFile(file, model.SerializeAsString());
}

void checkModel(const Path& file)
{
    ::onnx::ModelProto model;
    if (!model.ParseFromString(readFile(file)))
        throw failure("the export is no ONNX file");
    try {
        ::onnx::checker::check_model(model, /*full_check=*/true);
    } catch (const std::runtime_error& error) {
        throw failure(std::string("ONNX's checker refuses the export (") + error.what() + ')');
    }
}

} // namespace headroom::onnx
