// ONNX's own C++ library is not packaged for Windows, so this writes its few messages with
// Protocol Buffers alone. The field numbers are those of ONNX's schema, which never reuses one.

#include "engine/onnx/model_file.h"

#include "engine/core/error.h"
#include "engine/core/overloaded.h"
#include "engine/core/version.h"
#include "engine/onnx/session.h"
#include "engine/system/files.h"

#include <google/protobuf/unknown_field_set.h>

#include <bit>

namespace headroom::onnx {
namespace {

using Message = google::protobuf::UnknownFieldSet;

constexpr int operatorSet = 17;
/// The oldest that goes with that set, so that older runtimes read the file.
constexpr int irVersion = 8;

enum class ModelField {
    IrVersion = 1,
    Producer,
    ProducerVersion,
    Graph = 7,
    OperatorSet,
    Metadata = 14
};
enum class OperatorSetField { Version = 2 };
enum class EntryField { Key = 1, Value };
enum class GraphField { Node = 1, Name, Initializer = 5, Input = 11, Output };
enum class NodeField { Input = 1, Output, Name, Operation, Attribute };
enum class AttributeField { Name = 1, Float, Int, String, Graph = 6, Ints = 8, Type = 20 };
enum class AttributeType { Float = 1, Int, String, Graph = 5, Ints = 7 };
enum class TensorField { Dimension = 1, Type, Name = 8, RawData };
enum class ValueInfoField { Name = 1, Type };
enum class TypeField { Tensor = 1 };
enum class TensorTypeField { Element = 1, Shape };
enum class ShapeField { Dimension = 1 };
enum class DimensionField { Size = 1, Name };

/// For integers and enumerators.
void addNumber(Message& message, auto field, auto number)
{
    message.AddVarint(static_cast<int>(field), static_cast<std::uint64_t>(number));
}

void addBytes(Message& message, auto field, std::string bytes)
{
    message.AddLengthDelimited(static_cast<int>(field), std::move(bytes));
}

/// The bytes of the message that `fill` builds.
std::string serialised(const auto& fill)
{
    Message message;
    fill(message);
    std::string bytes;
    if (!message.SerializeToString(&bytes))
        throw failure("cannot encode this model as ONNX");
    return bytes;
}

void addMessage(Message& message, auto field, const auto& fill)
{
    addBytes(message, field, serialised(fill));
}

void describe(const Graph& graph, Message& message);

void describe(const Graph::Dimension& dimension, Message& message)
{
    std::visit(
        Overloaded{[&](std::int64_t size) { addNumber(message, DimensionField::Size, size); },
                   [&](const std::string& name) { addBytes(message, DimensionField::Name, name); }},
        dimension);
}

void describe(const Graph::Port& port, Message& message)
{
    const auto fillShape = [&](Message& shape) {
        for (const Graph::Dimension& dimension : port.shape)
            addMessage(shape, ShapeField::Dimension,
                       [&](Message& one) { describe(dimension, one); });
    };
    const auto fillTensor = [&](Message& tensor) {
        addNumber(tensor, TensorTypeField::Element, port.value.type);
        addMessage(tensor, TensorTypeField::Shape, fillShape);
    };
    addBytes(message, ValueInfoField::Name, port.value.name);
    addMessage(message, ValueInfoField::Type,
               [&](Message& type) { addMessage(type, TypeField::Tensor, fillTensor); });
}

void describe(const Attributes::value_type& attribute, Message& message)
{
    const Overloaded store{[&](std::int64_t number) {
                               addNumber(message, AttributeField::Int, number);
                               return AttributeType::Int;
                           },
                           [&](float number) {
                               message.AddFixed32(static_cast<int>(AttributeField::Float),
                                                  std::bit_cast<std::uint32_t>(number));
                               return AttributeType::Float;
                           },
                           [&](const std::string& text) {
                               addBytes(message, AttributeField::String, text);
                               return AttributeType::String;
                           },
                           [&](const Ints& numbers) {
                               for (const std::int64_t number : numbers)
                                   addNumber(message, AttributeField::Ints, number);
                               return AttributeType::Ints;
                           },
                           [&](const std::shared_ptr<Graph>& graph) {
                               addMessage(message, AttributeField::Graph,
                                          [&](Message& inner) { describe(*graph, inner); });
                               return AttributeType::Graph;
                           }};
    addBytes(message, AttributeField::Name, attribute.first);
    addNumber(message, AttributeField::Type, std::visit(store, attribute.second));
}

void describe(const Graph::Node& node, Message& message)
{
    for (const Value& input : node.inputs)
        addBytes(message, NodeField::Input, input.name);
    for (const Value& output : node.outputs)
        addBytes(message, NodeField::Output, output.name);
    addBytes(message, NodeField::Name, node.operation + '_' + node.outputs.front().name);
    addBytes(message, NodeField::Operation, node.operation);
    for (const auto& attribute : node.attributes)
        addMessage(message, NodeField::Attribute, [&](Message& one) { describe(attribute, one); });
}

void describe(const Graph::Constant& constant, Message& message)
{
    for (const std::int64_t size : constant.shape)
        addNumber(message, TensorField::Dimension, size);
    addNumber(message, TensorField::Type, constant.value.type);
    addBytes(message, TensorField::Name, constant.value.name);
    addBytes(message, TensorField::RawData, *constant.data);
}

void describe(const Graph& graph, Message& message)
{
    const auto addEach = [&message](GraphField field, const auto& parts) {
        for (const auto& part : parts)
            addMessage(message, field, [&part](Message& one) { describe(part, one); });
    };
    addEach(GraphField::Node, graph.nodes());
    addBytes(message, GraphField::Name, "detector");
    addEach(GraphField::Initializer, graph.constants());
    addEach(GraphField::Input, graph.inputs());
    addEach(GraphField::Output, graph.outputs());
}

void describe(const Graph& graph, const Metadata& metadata, Message& model)
{
    addNumber(model, ModelField::IrVersion, irVersion);
    addBytes(model, ModelField::Producer, "Headroom");
    addBytes(model, ModelField::ProducerVersion, productVersion());
    addMessage(model, ModelField::Graph, [&](Message& inner) { describe(graph, inner); });
    addMessage(model, ModelField::OperatorSet,
               [](Message& set) { addNumber(set, OperatorSetField::Version, operatorSet); });
    for (const auto& pair : metadata) {
        addMessage(model, ModelField::Metadata, [&](Message& entry) {
            addBytes(entry, EntryField::Key, pair.first);
            addBytes(entry, EntryField::Value, pair.second);
        });
    }
}

} // namespace

void writeModel(const Path& file, const Graph& graph, const Metadata& metadata)
{
    writeFile(file, serialised([&](Message& model) { describe(graph, metadata, model); }));
}

void checkModel(const Path& file)
{
    try {
        const Session loaded(file);
    } catch (const std::exception& error) {
        throw failure(std::string("ONNX Runtime cannot load the exported model (") + error.what() +
                      ')');
    }
}

} // namespace headroom::onnx
