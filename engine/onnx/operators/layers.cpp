// The operators of layers, and Headroom's own two.

#include "engine/onnx/postprocessing.h"
#include "engine/onnx/translation.h"

#include <algorithm>
#include <cmath>

namespace headroom::onnx {
namespace {

/// For height and width, where one number may stand for both.
Ints perAxis(const Ints& given)
{
    return {given.front(), given.back()};
}

Ints perSide(const Ints& given)
{
    return {given.front(), given.back(), given.front(), given.back()};
}

Values convolution(TraceTranslator& call)
{
    Values inputs{call.tensor(0), call.weights(1)};
    if (call.has(2))
        inputs.push_back(call.tensor(2));
    return {node("Conv", inputs,
                 {{"kernel_shape", Ints{call.extents(1, 2).front(), call.extents(1, 3).front()}},
                  {"strides", perAxis(call.integers(3))},
                  {"pads", perSide(call.integers(4))},
                  {"dilations", perAxis(call.integers(5))},
                  {"group", call.integer(6)}})};
}

Values transposedConvolution(TraceTranslator& call)
{
    return {node("ConvTranspose", {call.tensor(0), call.weights(1), call.tensor(2)},
                 {{"strides", perAxis(call.integers(3))}, {"pads", perSide(call.integers(4))}})};
}

Values linear(TraceTranslator& call)
{
    const bool isMatrix = call.rank(0) == 2;
    const Value rows =
        isMatrix ? call.tensor(0) : reshape(call.tensor(0), {-1, call.extents(1, 1).front()});
    const Value product = node("Gemm", {rows, call.weights(1), call.tensor(2)}, {{"transB", 1}});
    return {isMatrix ? product : call.inResultShape(product)};
}

/// As an instance normalisation of the groups, which every runtime has.
Values groupNorm(TraceTranslator& call)
{
    const std::int64_t groups = call.integer(1);
    const Attributes epsilon{{"epsilon", static_cast<float>(call.number(4))}};
    if (groups == call.extents(0, 1).front())
        return {node("InstanceNormalization", {call.tensor(0), call.tensor(2), call.tensor(3)},
                     epsilon)};

    const auto perGroup = [&](float number) {
        return call.graph().floats(std::vector(static_cast<std::size_t>(groups), number));
    };
    const Value normalised = call.inResultShape(
        node("InstanceNormalization",
             {reshape(call.tensor(0), {0, groups, -1}), perGroup(1), perGroup(0)}, epsilon));
    const Value scaled = normalised * reshape(call.tensor(2), {1, -1, 1, 1});
    return {scaled + reshape(call.tensor(3), {1, -1, 1, 1})};
}

Values layerNorm(TraceTranslator& call)
{
    return {node("LayerNormalization", {call.tensor(0), call.tensor(2), call.tensor(3)},
                 {{"axis", -std::ssize(call.integers(1))},
                  {"epsilon", static_cast<float>(call.number(4))}})};
}

Attributes poolingWindowOf(const TraceTranslator& call)
{
    const Ints kernel = perAxis(call.integers(1));
    return {{"kernel_shape", kernel},
            {"strides", call.integers(2).empty() ? kernel : perAxis(call.integers(2))},
            {"pads", perSide(call.integers(3))}};
}

Values maxPool(TraceTranslator& call)
{
    Attributes attributes = poolingWindowOf(call);
    attributes["ceil_mode"] = call.integer(5);
    return {node("MaxPool", {call.tensor(0)}, attributes)};
}

Values averagePool(TraceTranslator& call)
{
    Attributes attributes = poolingWindowOf(call);
    attributes.insert({{"ceil_mode", call.integer(4)}, {"count_include_pad", call.integer(5)}});
    return {node("AveragePool", {call.tensor(0)}, attributes)};
}

Values enlarge(TraceTranslator& call, const Attributes& method)
{
    const std::int64_t factor = call.resultExtents(2).front() / call.extents(0, 2).front();
    for (const std::int64_t axis : {2, 3})
        call.require(std::ranges::equal(call.extents(0, axis), call.resultExtents(axis), {},
                                        std::bind_front(std::multiplies(), factor)),
                     "does not upsample by a single integer factor");
    const auto scale = static_cast<float>(factor);
    return {node("Resize", {call.tensor(0), Value(), call.graph().floats({1, 1, scale, scale})},
                 method)};
}

Values enlargeNearest(TraceTranslator& call)
{
    return enlarge(call, {{"mode", "nearest"},
                          {"nearest_mode", "floor"},
                          {"coordinate_transformation_mode", "asymmetric"}});
}

Values enlargeBilinearly(TraceTranslator& call)
{
    call.require(call.integer(2) == 0, "aligns the corners");
    return enlarge(call, {{"mode", "linear"}});
}

Values attention(TraceTranslator& call)
{
    const Value queries =
        call.tensor(0) / std::sqrt(static_cast<double>(call.extents(0, 3).front()));
    Value affinity = node("MatMul", {queries, transpose(call.tensor(1), {0, 1, 3, 2})});
    if (call.has(3))
        affinity = where(call.tensor(3), affinity, -HUGE_VAL);
    return {node("MatMul", {node("Softmax", {affinity}, {{"axis", 3}}), call.tensor(2)})};
}

Values sampleGrid(TraceTranslator& call)
{
    call.require(call.integer(2) == 0 && call.integer(3) == 0,
                 "does not use bilinear sampling with zero padding");
    return {
        node("GridSample", {call.tensor(0), call.tensor(1)}, {{"align_corners", call.integer(4)}})};
}

/// maps, boxes, each box's level, the finest stride, the side, the samples per side of a bin
Values roiAlign(TraceTranslator& call)
{
    const Value boxes = call.tensor(1);
    Values pooled;
    Values sources;
    for (std::int64_t level = 0; const Value& map : call.tensors(0)) {
        sources.push_back(indicesOf(equal(call.tensor(2), static_cast<double>(level))));
        const Values inputs{map, gather(boxes, sources.back()), sources.back() * 0.0};
        pooled.push_back(
            node("RoiAlign", inputs,
                 {{"spatial_scale", 1 / static_cast<float>(call.integer(3) << level++)},
                  {"output_height", call.integer(4)},
                  {"output_width", call.integer(4)},
                  {"sampling_ratio", call.integer(5)},
                  {"coordinate_transformation_mode", "half_pixel"}}));
    }
    const Value order = topK(concat(sources), extentOf(boxes, 0), Order::Rising).indices;
    return {gather(concat(pooled), order)};
}

/// boxes, their groups, the number of groups, the most overlap, the most survivors
Values distinctBoxes(TraceTranslator& call)
{
    return {
        nms({call.tensor(0), call.tensor(1), call.integer(2)}, call.number(3), call.integer(4))};
}

} // namespace

Operators layerOperators()
{
    return {{"avg_pool2d", averagePool},
            {"conv2d", convolution},
            {"conv_transpose2d", transposedConvolution},
            {"distinct_boxes", distinctBoxes},
            {"grid_sampler", sampleGrid},
            {"group_norm", groupNorm},
            {"layer_norm", layerNorm},
            {"linear", linear},
            {"max_pool2d", maxPool},
            {"roi_align", roiAlign},
            {"scaled_dot_product_attention", attention},
            {"upsample_bilinear2d", enlargeBilinearly},
            {"upsample_nearest2d", enlargeNearest}};
}

} // namespace headroom::onnx
