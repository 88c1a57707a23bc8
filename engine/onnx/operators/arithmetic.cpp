// Operators that work on each element, or reduce an axis.

#include "engine/onnx/translation.h"

#include <numbers>

namespace headroom::onnx {
namespace {

Operator unary(const char* operation)
{
    return [=](TraceTranslator& call) -> Values {
        return {node(operation, {call.operand(0, call.resultType())})};
    };
}

Operator binary(const char* operation)
{
    return [=](TraceTranslator& call) -> Values {
        call.require(!call.has(2) || call.number(2) == 1, "scales its second operand");
        const Type type = call.resultType();
        return {node(operation, {call.operand(0, type), call.operand(1, type)})};
    };
}

Operator comparison(const char* operation)
{
    return [=](TraceTranslator& call) -> Values {
        const Value first = call.tensor(0);
        return {node(Type::Bool, operation, {first, call.operand(1, first.type)})};
    };
}

/// `form` is a function of the first argument alone.
Operator formula(Value (*form)(const Value&))
{
    return [=](TraceTranslator& call) -> Values { return {form(call.tensor(0))}; };
}

Value sixAtMost(const Value& x)
{
    return node("Clip", {x, x.graph->scalar(0, x.type), x.graph->scalar(6, x.type)});
}

Value silu(const Value& x)
{
    return x * node("Sigmoid", {x});
}

Value gelu(const Value& x)
{
    return x * (node("Erf", {x / std::numbers::sqrt2}) + 1.0) * 0.5;
}

Value binaryLogarithm(const Value& x)
{
    return node("Log", {x}) / std::numbers::ln2;
}

Value withoutNan(const Value& x)
{
    return where(node("Not", {node(Type::Bool, "IsNaN", {x})}), x, 0.0);
}

Values angleOf(TraceTranslator& call)
{
    const Value y = call.tensor(0);
    const Value x = call.tensor(1);
    const Value angle = node("Atan", {y / x});
    return {where(x >= 0.0, angle,
                  where(y >= 0.0, angle + std::numbers::pi, angle - std::numbers::pi))};
}

Values multiplyMatrices(TraceTranslator& call)
{
    return {node("MatMul", {call.tensor(0), call.tensor(1)})};
}

Values leakyRelu(TraceTranslator& call)
{
    return {node("LeakyRelu", {call.tensor(0)}, {{"alpha", static_cast<float>(call.number(1))}})};
}

Values clamp(TraceTranslator& call)
{
    Value value = call.tensor(0);
    if (call.has(1))
        value = maximum(value, call.operand(1, value.type));
    return {call.has(2) ? minimum(value, call.operand(2, value.type)) : value};
}

Values logit(TraceTranslator& call)
{
    Value share = call.tensor(0);
    if (call.has(1))
        share = minimum(maximum(share, call.number(1)), 1 - call.number(1));
    return {node("Log", {share / (node("Neg", {share}) + 1.0)})};
}

Values choose(TraceTranslator& call)
{
    const Value condition = call.tensor(0);
    const Value then = call.operand(1, call.resultType());
    return {where(condition, then, call.operand(2, then.type))};
}

Values fillMasked(TraceTranslator& call)
{
    const Value original = call.tensor(0);
    const Value mask = call.tensor(1);
    return {where(mask, call.operand(2, original.type), original)};
}

Values convert(TraceTranslator& call)
{
    return {call.operand(0, call.resultType())};
}

Values softmax(TraceTranslator& call)
{
    return {node("Softmax", {call.tensor(0)}, {{"axis", call.axis(1)}})};
}

Values sum(TraceTranslator& call)
{
    return {node("ReduceSum", {call.tensor(0), call.graph().list({call.axis(1)})},
                 {{"keepdims", call.integer(2)}})};
}

Operator reduction(const char* operation)
{
    return [=](TraceTranslator& call) -> Values {
        Attributes attributes{{"keepdims", call.has(2) ? call.integer(2) : 0}};
        if (call.has(1))
            attributes["axes"] = Ints{call.axis(1)};
        return {
            cast(node(operation, {call.operand(0, Type::Float)}, attributes), call.resultType())};
    };
}

} // namespace

Operators arithmeticOperators()
{
    return {{"add", binary("Add")},
            {"sub", binary("Sub")},
            {"mul", binary("Mul")},
            {"div", binary("Div")},
            {"minimum", binary("Min")},
            {"clamp_max", binary("Min")},
            {"clamp_min", binary("Max")},
            {"__and__", binary("And")},
            {"bitwise_and", binary("And")},
            {"eq", comparison("Equal")},
            {"ge", comparison("GreaterOrEqual")},
            {"gt", comparison("Greater")},
            {"lt", comparison("Less")},
            {"bitwise_not", unary("Not")},
            {"abs", unary("Abs")},
            {"cos", unary("Cos")},
            {"exp", unary("Exp")},
            {"floor", unary("Floor")},
            {"neg", unary("Neg")},
            {"relu", unary("Relu")},
            {"sigmoid", unary("Sigmoid")},
            {"log", unary("Log")},
            {"sin", unary("Sin")},
            {"sqrt", unary("Sqrt")},
            {"gelu", formula(gelu)},
            {"log2", formula(binaryLogarithm)},
            {"nan_to_num", formula(withoutNan)},
            {"relu6", formula(sixAtMost)},
            {"silu", formula(silu)},
            {"atan2", angleOf},
            {"clamp", clamp},
            {"matmul", multiplyMatrices},
            {"leaky_relu", leakyRelu},
            {"logit", logit},
            {"masked_fill", fillMasked},
            {"to", convert},
            {"where", choose},
            {"softmax", softmax},
            {"sum", sum},
            {"all", reduction("ReduceMin")},
            {"amax", reduction("ReduceMax")},
            {"any", reduction("ReduceMax")},
            {"mean", reduction("ReduceMean")},
            {"prod", reduction("ReduceProd")}};
}

} // namespace headroom::onnx
