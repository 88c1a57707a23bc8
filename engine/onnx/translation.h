#pragma once

#include "engine/onnx/operations.h"
#include "engine/onnx/size_rule.h"
#include "engine/onnx/trace.h"

#include <functional>

namespace headroom::onnx {

/// Turns traces of one network, on inputs of different sizes, into nodes that work at any size
/// between them. What is the same in all becomes a constant. A number that differs is traced back
/// to the dimension that it follows.
class TraceTranslator {
public:
    /// `weightType` is how the kernels of convolutions and linear layers are stored.
    TraceTranslator(std::span<const Trace> traces, Type weightType);

    /// Adds the network to the graph of `inputs`, and returns its outputs. Call it once.
    NamedValues applyTo(const Values& inputs);

    // For the operators: the call that is being translated, by the position of its arguments.

    Graph& graph() const { return *m_graph; }
    std::size_t argumentCount() const { return call().arguments.size(); }
    bool has(std::size_t argument) const;
    bool isTensor(std::size_t argument) const;
    Value tensor(std::size_t argument);
    /// Without those that are always empty.
    Values tensors(std::size_t argument);
    Value weights(std::size_t argument);
    /// A tensor or a number, converted.
    Value operand(std::size_t argument, Type type);
    /// In each trace.
    Series extents(std::size_t argument, std::int64_t axis) const;
    std::int64_t rank(std::size_t argument) const;

    /// These throw if it differs among the traces.
    Ints integers(std::size_t argument) const;
    std::int64_t integer(std::size_t argument) const { return integers(argument).at(0); }
    double number(std::size_t argument) const;
    std::string text(std::size_t argument) const;
    /// Counted from the front of the first argument's.
    std::int64_t axis(std::size_t argument) const;

    /// Whole numbers that may depend on the input's size, as a list.
    Value sizes(std::size_t argument);

    Type resultType() const;
    std::size_t resultCount() const { return call().results.size(); }
    Series resultExtents(std::int64_t axis) const;
    Value resultShape();
    Value inResultShape(const Value& value);

    /// Throws unless `holds`, naming the operator.
    void require(bool holds, const std::string& what) const;

private:
    const Trace::Call& call() const { return m_traces.front().calls[m_call]; }
    const Trace::Slot& slot(std::size_t index) const;
    const Trace::SlotIndices& slotsOf(std::size_t argument) const;
    const Trace::Argument& steady(std::size_t argument) const;
    Series extentsOf(std::size_t index, std::int64_t axis) const;
    std::vector<Series> shapeOf(std::size_t index) const;

    bool isConstant(std::size_t index) const;
    std::vector<bool> neededCalls() const;
    Value valueOf(std::size_t index);
    Value literalOfSizes(std::size_t index);
    Value listOf(const std::vector<Series>& numbers);
    Value sizeFollowing(const Series& wanted);

    std::span<const Trace> m_traces;
    Type m_weightType;
    Graph* m_graph = nullptr;
    std::size_t m_call = 0;
    std::map<std::size_t, Value> m_values;
};

/// Adds the nodes for one traced call, and returns its results.
using Operator = std::function<Values(TraceTranslator&)>;
using Operators = std::map<std::string, Operator>;

/// By the name of LibTorch's operator.
Operators arithmeticOperators();
Operators layerOperators();
Operators shapeOperators();

} // namespace headroom::onnx
