#include "engine/onnx/postprocessing.h"

#include "engine/onnx/operations.h"
#include "engine/onnx/rotated_boxes.h"

namespace headroom::onnx {
namespace {

struct Edges {
    Value left;
    Value top;
    Value right;
    Value bottom;

    /// `axis` is the last of `boxes`.
    static Edges of(const Value& boxes, std::int64_t axis)
    {
        return {select(boxes, axis, 0), select(boxes, axis, 1), select(boxes, axis, 2),
                select(boxes, axis, 3)};
    }

    Value area() const
    {
        const Value width = maximum(right - left, 0.0);
        return width * maximum(bottom - top, 0.0);
    }
};

/// [n, 4], [K, 4] -> [n, K]
Value overlapsOf(const Value& some, const Value& all)
{
    const Edges a = Edges::of(unsqueeze(some, 1), 2);
    const Edges b = Edges::of(all, 1);
    const Value shared = Edges{maximum(a.left, b.left), maximum(a.top, b.top),
                               minimum(a.right, b.right), minimum(a.bottom, b.bottom)}
                             .area();
    return shared / (a.area() + b.area() - shared);
}

/// The survivors, each with the mean of its own box and the weaker ones that it overlaps.
DetectionValues votedOn(const DetectionValues& all, const Value& survivors, double maxIou)
{
    DetectionValues found = all.rows(survivors);
    const Value isWeaker = range(extentOf(all.scores, 0)) >= unsqueeze(survivors, 1);
    const Value isKin = equal(unsqueeze(found.labels, 1), all.labels) & isWeaker;
    const Value votes = cast(isKin & (overlapsOf(found.boxes, all.boxes) > maxIou), Type::Float);
    const Value weights = unsqueeze(all.scores * all.scores, 1);
    const Value sums = node("MatMul", {votes, concat({all.boxes * weights, weights}, 1)});
    found.boxes = slice(sums, 1, 0, 4) / slice(sums, 1, 4, 5);
    return found;
}

/// A size.
Value countOf(const Value& mask)
{
    return extentOf(indicesOf(mask), 0);
}

/// A size: `most` of the scores, or all those that reach `uncapped` if they are more.
Value numberToKeep(const Value& scores, std::int64_t most, const Value& uncapped)
{
    return minimum(extentOf(scores, 0),
                   maximum(countOf(scores >= uncapped), static_cast<double>(most)));
}

} // namespace

Value nms(const NmsInputs& inputs, double maxIou, std::int64_t most)
{
    Graph& graph = *inputs.boxes.graph;
    // Ranks stand in for scores, so that equal scores keep their order in any runtime.
    const Value count = extentOf(inputs.boxes, 0);
    const Value ranks = cast(count - range(count), Type::Float);
    const Value groups = unsqueeze(range(graph.list({inputs.groupCount})), 1);
    const Value scores = where(equal(groups, inputs.groups), ranks, 0.0);
    const Value limit = graph.list({most});
    const Value kept =
        select(node(Type::Long, "NonMaxSuppression",
                    {unsqueeze(inputs.boxes, 0), unsqueeze(scores, 0),
                     inputs.uncapped ? maximum(limit, *inputs.uncapped) : limit,
                     graph.floats({static_cast<float>(maxIou)}), graph.floats({0.5})}),
               1, 2);
    const Value wanted = inputs.uncapped ? maximum(limit, countOf(*inputs.uncapped > kept)) : limit;
    return topK(kept, minimum(extentOf(kept, 0), wanted), Order::Rising).values;
}

DetectionValues DetectionValues::rows(const Value& indices) const
{
    return {gather(boxes, indices), gather(scores, indices), gather(labels, indices),
            rotated ? std::optional(gather(*rotated, indices)) : std::nullopt};
}

DetectionValues DetectionValues::withArea() const
{
    return rows(indicesOf(Edges::of(boxes, 1).area() > 0.0));
}

DetectionValues DetectionValues::withAreaIn(const Value& frame) const
{
    return rows(indicesOf(Edges::of(minimum(maximum(boxes, 0.0), frame), 1).area() > 0.0));
}

DetectionValues DetectionValues::limited(std::int64_t most, const Value& uncapped) const
{
    return rows(range(numberToKeep(scores, most, uncapped)));
}

DetectionValues postprocess(const CandidateValues& candidates, std::int64_t classes,
                            const PostprocessOptions& postprocessOptions,
                            const CutoffValues& cutoff)
{
    const auto& [scores, boxes, rotated] = candidates;
    const Value flat = reshape(scores, {-1});
    const auto [best, places] = topK(
        flat, numberToKeep(flat, postprocessOptions.candidates, cutoff.uncapped), Order::Falling);
    const Value rows = places / static_cast<double>(classes);
    const DetectionValues all =
        DetectionValues{gather(boxes, rows), best, places - rows * static_cast<double>(classes),
                        rotated ? std::optional(gather(*rotated, rows)) : std::nullopt}
            .withArea();

    // These come first in `all`, so they keep their indices.
    DetectionValues strong = all.rows(indicesOf(all.scores >= cutoff.least));
    if (!postprocessOptions.maxIou)
        return strong;
    if (strong.rotated)
        return strong
            .rows(rotatedNms(*strong.rotated, strong.labels, *postprocessOptions.maxIou,
                             numberToKeep(strong.scores, postprocessOptions.most, cutoff.uncapped)))
            .limited(postprocessOptions.most, cutoff.uncapped);
    const NmsInputs inputs{strong.boxes, strong.labels, classes,
                           countOf(strong.scores >= cutoff.uncapped)};
    return votedOn(all, nms(inputs, *postprocessOptions.maxIou, postprocessOptions.most),
                   *postprocessOptions.maxIou);
}

} // namespace headroom::onnx
