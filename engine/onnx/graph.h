#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <variant>
#include <vector>

namespace headroom::onnx {

/// Of a tensor's elements, numbered as in ONNX.
enum class Type { Float = 1, Byte = 2, Long = 7, Bool = 9, Half = 10, Double = 11 };

using Ints = std::vector<std::int64_t>;
/// A tensor's elements, row-major. Shared, since weights are large.
using Data = std::shared_ptr<const std::string>;

class Graph;

/// A tensor in a graph.
struct Value {
    Graph* graph = nullptr;
    std::string name;
    Type type = Type::Float;
};

using Values = std::vector<Value>;
using NamedValues = std::map<std::string, Value>;
using Attribute = std::variant<std::int64_t, float, std::string, Ints, std::shared_ptr<Graph>>;
using Attributes = std::map<std::string, Attribute>;

/// ONNX's nodes in the order in which they run. operations.h has the convenient way to add them.
class Graph {
public:
    /// A number, or the name of a size that is free.
    using Dimension = std::variant<std::int64_t, std::string>;

    struct Port {
        Value value;
        std::vector<Dimension> shape;
    };

    struct Constant {
        Value value;
        Ints shape;
        Data data;
    };

    struct Node {
        std::string operation;
        Values inputs;
        Values outputs;
        Attributes attributes;
    };

    /// A graph within another needs a `prefix` of its own for its values' names.
    explicit Graph(std::string prefix = "t") : m_prefix(std::move(prefix)) {}
    Graph(const Graph&) = delete;
    Graph& operator=(const Graph&) = delete;

    Value addInput(std::string name, Type type, std::vector<Dimension> shape);
    void addOutput(std::string name, const Value& value, std::vector<Dimension> shape);
    Value addConstant(Type type, Ints shape, Data data, std::string name = {});
    Values addNode(std::string operation, Values inputs, Attributes attributes,
                   const std::vector<Type>& results);

    /// Without dimensions.
    Value scalar(double number, Type type, std::string name = {});
    Value list(const Ints& numbers);
    Value floats(const std::vector<float>& numbers);

    /// A value of the graph that this one lies within, for use in this one's nodes.
    Value borrow(const Value& outer) { return {this, outer.name, outer.type}; }

    const std::vector<Port>& inputs() const { return m_inputs; }
    const std::vector<Port>& outputs() const { return m_outputs; }
    const std::vector<Constant>& constants() const { return m_constants; }
    const std::vector<Node>& nodes() const { return m_nodes; }

private:
    Value newValue(Type type, std::string name = {});

    std::string m_prefix;
    std::size_t m_valueCount = 0;
    std::vector<Port> m_inputs;
    std::vector<Port> m_outputs;
    std::vector<Constant> m_constants;
    std::vector<Node> m_nodes;
};

} // namespace headroom::onnx
