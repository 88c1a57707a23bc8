// Operators that make, cut, join, rank and rearrange tensors.

#include "engine/onnx/translation.h"

#include <algorithm>
#include <numeric>

namespace headroom::onnx {
namespace {

Values expand(TraceTranslator& call)
{
    return {node("Expand", {call.tensor(0), call.resultShape()})};
}

Values view(TraceTranslator& call)
{
    return {call.inResultShape(call.tensor(0))};
}

Values addAxis(TraceTranslator& call)
{
    const std::int64_t rank = call.rank(0) + 1;
    return {unsqueeze(call.tensor(0), (call.integer(1) + rank) % rank)};
}

Values permute(TraceTranslator& call)
{
    return {transpose(call.tensor(0), call.integers(1))};
}

Values swapAxes(TraceTranslator& call)
{
    Ints order(static_cast<std::size_t>(call.rank(0)));
    std::iota(order.begin(), order.end(), 0);
    std::iter_swap(order.begin() + (call.has(1) ? call.axis(1) : 0),
                   order.begin() + (call.has(2) ? call.axis(2) : 1));
    return {transpose(call.tensor(0), order)};
}

Values cut(TraceTranslator& call)
{
    Graph& graph = call.graph();
    // OpenCV's DNN module holds these in 32 bits.
    const Value end = call.has(3) ? call.sizes(3) : graph.list({INT32_MAX});
    return {node("Slice", {call.tensor(0), call.has(2) ? call.sizes(2) : graph.list({0}), end,
                           graph.list({call.axis(1)}), graph.list({call.integer(4)})})};
}

Values narrow(TraceTranslator& call)
{
    const Value start = call.sizes(2);
    return {node("Slice", {call.tensor(0), start, start + call.sizes(3),
                           call.graph().list({call.axis(1)})})};
}

Values flip(TraceTranslator& call)
{
    Graph& graph = call.graph();
    return {node("Slice", {call.tensor(0), graph.list({-1}), graph.list({INT32_MIN}),
                           graph.list({call.axis(1)}), graph.list({-1})})};
}

Values selectOne(TraceTranslator& call)
{
    return {select(call.tensor(0), call.axis(1), call.integer(2))};
}

Values selectSome(TraceTranslator& call)
{
    const Value source = call.tensor(0);
    return {gather(source, call.tensor(2), call.axis(1))};
}

Values unbind(TraceTranslator& call)
{
    Values parts;
    while (parts.size() < call.resultCount())
        parts.push_back(select(call.tensor(0), call.axis(1), std::ssize(parts)));
    return parts;
}

Values split(TraceTranslator& call)
{
    return call.graph().addNode("Split", {call.tensor(0), call.sizes(1)}, {{"axis", call.axis(2)}},
                                std::vector(call.resultCount(), call.resultType()));
}

Values join(TraceTranslator& call)
{
    Values parts = call.tensors(0);
    for (Value& part : parts)
        part = cast(part, call.resultType());
    return {concat(parts, call.axis(1))};
}

Values stack(TraceTranslator& call)
{
    const std::int64_t rank = call.rank(0) + 1;
    const std::int64_t axis = (call.integer(1) + rank) % rank;
    Values parts = call.tensors(0);
    for (Value& part : parts)
        part = unsqueeze(part, axis);
    return {concat(parts, axis)};
}

Values pad(TraceTranslator& call)
{
    // LibTorch has before and after for the last axes, backwards. ONNX has all befores first.
    const Value given = call.sizes(1);
    const Value all =
        concat({given, call.graph().list(Ints(2 * static_cast<std::size_t>(call.rank(0))))});
    Ints order;
    for (const std::int64_t side : {0, 1}) {
        for (std::int64_t fromLast = call.rank(0); fromLast-- > 0;)
            order.push_back(2 * fromLast + side);
    }
    return {node("Pad", {call.tensor(0), gather(all, call.graph().list(order)),
                         call.operand(2, call.resultType())})};
}

Values count(TraceTranslator& call)
{
    // With an end alone, it has that and four options.
    call.require(call.argumentCount() == 5, "has a start value, which is not supported");
    return {cast(range(call.resultShape()), call.resultType())};
}

Values grid(TraceTranslator& call)
{
    const Values lines = call.tensors(0);
    call.require(lines.size() == 2 && call.text(1) == "xy",
                 "is not a two-dimensional grid with xy indexing");
    const Value shape = call.resultShape();
    return {node("Expand", {lines[0], shape}), node("Expand", {unsqueeze(lines[1], 1), shape})};
}

Values fillLike(TraceTranslator& call)
{
    return {node("Expand", {call.operand(1, call.resultType()),
                            node(Type::Long, "Shape", {call.tensor(0)})})};
}

Values zeros(TraceTranslator& call)
{
    return {node("Expand", {call.graph().scalar(0, call.resultType()), call.resultShape()})};
}

Values best(TraceTranslator& call)
{
    const Value source = call.tensor(0);
    const auto [values, indices] = topK(
        source, call.sizes(1), call.integer(3) != 0 ? Order::Falling : Order::Rising, call.axis(2));
    return {values, indices};
}

Values stableOrder(TraceTranslator& call)
{
    call.require(call.has(3), "is not a stable sort");
    const Value source = call.tensor(0);
    return {topK(source, extentOf(source, call.axis(2)),
                 call.integer(3) != 0 ? Order::Falling : Order::Rising, call.axis(2))
                .indices};
}

Values nonzero(TraceTranslator& call)
{
    return {transpose(node(Type::Long, "NonZero", {call.tensor(0)}), {1, 0})};
}

} // namespace

Operators shapeOperators()
{
    return {{"arange", count},        {"argsort", stableOrder}, {"cat", join},
            {"constant_pad_nd", pad}, {"expand", expand},       {"flatten", view},
            {"flip", flip},           {"full_like", fillLike},  {"index_select", selectSome},
            {"meshgrid", grid},       {"narrow", narrow},       {"new_zeros", zeros},
            {"nonzero", nonzero},     {"permute", permute},     {"reshape", view},
            {"select", selectOne},    {"slice", cut},           {"split_with_sizes", split},
            {"squeeze", view},        {"stack", stack},         {"t", swapAxes},
            {"topk", best},           {"transpose", swapAxes},  {"unbind", unbind},
            {"unflatten", view},      {"unsqueeze", addAxis},   {"view", view}};
}

} // namespace headroom::onnx
