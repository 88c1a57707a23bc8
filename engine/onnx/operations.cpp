#include "engine/onnx/operations.h"

namespace headroom::onnx {
namespace {

Value beside(const Value& other, const Operand& operand)
{
    const double* number = std::get_if<double>(&operand);
    return number ? other.graph->scalar(*number, other.type) : std::get<Value>(operand);
}

} // namespace

Value node(const std::string& operation, const Values& inputs, Attributes attributes)
{
    return node(inputs.front().type, operation, inputs, std::move(attributes));
}

Value node(Type result, const std::string& operation, const Values& inputs, Attributes attributes)
{
    return inputs.front().graph->addNode(operation, inputs, std::move(attributes), {result})[0];
}

Value operator+(const Value& a, const Operand& b)
{
    return node("Add", {a, beside(a, b)});
}

Value operator-(const Value& a, const Operand& b)
{
    return node("Sub", {a, beside(a, b)});
}

Value operator*(const Value& a, const Operand& b)
{
    return node("Mul", {a, beside(a, b)});
}

Value operator/(const Value& a, const Operand& b)
{
    return node("Div", {a, beside(a, b)});
}

Value operator>(const Value& a, const Operand& b)
{
    return node(Type::Bool, "Greater", {a, beside(a, b)});
}

Value operator>=(const Value& a, const Operand& b)
{
    return node(Type::Bool, "GreaterOrEqual", {a, beside(a, b)});
}

Value operator&(const Value& a, const Value& b)
{
    return node("And", {a, b});
}

Value equal(const Value& a, const Operand& b)
{
    return node(Type::Bool, "Equal", {a, beside(a, b)});
}

Value minimum(const Value& a, const Operand& b)
{
    return node("Min", {a, beside(a, b)});
}

Value maximum(const Value& a, const Operand& b)
{
    return node("Max", {a, beside(a, b)});
}

Value where(const Value& condition, const Value& then, const Operand& otherwise)
{
    // ONNX Runtime cannot choose among truth values.
    if (then.type == Type::Bool)
        return node("Or", {condition & then, node("Not", {condition}) & beside(then, otherwise)});
    return node(then.type, "Where", {condition, then, beside(then, otherwise)});
}

Value cast(const Value& value, Type type)
{
    return value.type == type ? value
                              : node(type, "Cast", {value}, {{"to", static_cast<int>(type)}});
}

Value extentOf(const Value& value, std::int64_t axis)
{
    return node(Type::Long, "Shape", {value}, {{"start", axis}, {"end", axis + 1}});
}

Value reshape(const Value& value, const Ints& shape)
{
    return node("Reshape", {value, value.graph->list(shape)});
}

Value unsqueeze(const Value& value, std::int64_t axis)
{
    return node("Unsqueeze", {value, value.graph->list({axis})});
}

Value squeeze(const Value& value, std::int64_t axis)
{
    return node("Squeeze", {value, value.graph->list({axis})});
}

Value transpose(const Value& value, const Ints& order)
{
    return node("Transpose", {value}, {{"perm", order}});
}

Value slice(const Value& value, std::int64_t axis, std::int64_t from, std::int64_t to)
{
    Graph& graph = *value.graph;
    return node("Slice", {value, graph.list({from}), graph.list({to}), graph.list({axis})});
}

Value gather(const Value& value, const Value& indices, std::int64_t axis)
{
    return node("Gather", {value, indices}, {{"axis", axis}});
}

Value select(const Value& value, std::int64_t axis, std::int64_t index)
{
    return gather(value, value.graph->scalar(static_cast<double>(index), Type::Long), axis);
}

Value concat(const Values& values, std::int64_t axis)
{
    return values.size() == 1 ? values.front() : node("Concat", values, {{"axis", axis}});
}

Value padAfter(const Value& value, const Value& after, double filling)
{
    return node("Pad", {value, concat({after * 0.0, after}), beside(value, filling)});
}

Value range(const Value& count)
{
    return node("Range", {beside(count, 0.0), squeeze(count, 0), beside(count, 1.0)});
}

Value indicesOf(const Value& mask)
{
    return squeeze(node(Type::Long, "NonZero", {mask}), 0);
}

Ranking topK(const Value& value, const Value& count, Order order, std::int64_t axis)
{
    const Values results = value.graph->addNode(
        "TopK", {value, count}, {{"axis", axis}, {"largest", order == Order::Falling ? 1 : 0}},
        {value.type, Type::Long});
    return {results[0], results[1]};
}

} // namespace headroom::onnx
