#include "engine/onnx/rotated_boxes.h"

#include "engine/onnx/operations.h"

namespace headroom::onnx {
namespace {

/// [n, 1] each
struct Rectangles {
    Value x;
    Value y;
    Value width;
    Value height;
    Value angle;

    static Rectangles of(const Value& rotated)
    {
        const auto column = [&rotated](std::int64_t index) {
            return slice(rotated, 1, index, index + 1);
        };
        return {column(0), column(1), column(2), column(3), column(4)};
    }

    /// `across` and `down` go along its own axes, from its centre. -> x and y
    std::pair<Value, Value> placeOf(const Value& across, const Value& down) const
    {
        const Value cos = node("Cos", {angle});
        const Value sin = node("Sin", {angle});
        return {x + across * cos - down * sin, y + across * sin + down * cos};
    }

    /// -> x and y, [n, 4] each
    std::pair<Value, Value> corners() const
    {
        return placeOf(width * x.graph->floats({-0.5, 0.5, 0.5, -0.5}),
                       height * x.graph->floats({-0.5, -0.5, 0.5, 0.5}));
    }
};

/// A coordinate that goes steadily from one value to another, held within a reach of zero.
struct HeldCourse {
    Value first;
    Value last;
    /// The shares of the way for which it stays at `first` and at `last`, if those differ.
    Value waiting;
    Value resting;

    static HeldCourse of(const Value& from, const Value& to, const Value& reach)
    {
        const auto held = [&reach](const Value& value) {
            return minimum(maximum(value, node("Neg", {reach})), reach);
        };
        const Value length = maximum(node("Abs", {to - from}), 1e-9);
        const auto share = [&length](const Value& part) {
            return minimum(node("Abs", {part}) / length, 1.0);
        };
        const Value first = held(from);
        const Value last = held(to);
        return {first, last, share(first - from), share(to - last)};
    }

    Value mean() const { return (first + last + (last - first) * (resting - waiting)) * 0.5; }
};

} // namespace

Value cornersOf(const Value& rotated)
{
    const auto [x, y] = Rectangles::of(rotated).corners();
    return concat({unsqueeze(x, 2), unsqueeze(y, 2)}, 2);
}

Value rotatedIou(const Value& one, const Value& others)
{
    // Seen from the one, it is an upright box at the origin. Pressing another's outline into that
    // box leaves the outline of what they share, whose area is the integral of y along x.
    const Rectangles own = Rectangles::of(one);
    const Rectangles all = Rectangles::of(others);
    const Value zero = own.x * 0.0;
    const auto [centreX, centreY] =
        Rectangles{zero, zero, {}, {}, node("Neg", {own.angle})}.placeOf(all.x - own.x,
                                                                         all.y - own.y);
    const auto [x, y] =
        Rectangles{centreX, centreY, all.width, all.height, all.angle - own.angle}.corners();

    const Value next = one.graph->list({1, 2, 3, 0});
    const Value nextY = gather(y, next, 1);
    const Value rise = nextY - y;
    const HeldCourse across = HeldCourse::of(x, gather(x, next, 1), own.width * 0.5);
    const HeldCourse down =
        HeldCourse::of(y + rise * across.waiting, nextY - rise * across.resting, own.height * 0.5);
    const Value shared =
        node("ReduceSum", {(across.first - across.last) * down.mean(), one.graph->list({1})});
    return squeeze(shared / (own.width * own.height + all.width * all.height - shared), 1);
}

Value rotatedNms(const Value& rotated, const Value& labels, double maxIou, const Value& most)
{
    const auto body = std::make_shared<Graph>("nms");
    body->addInput({}, Type::Long, {});
    body->addInput({}, Type::Bool, {});
    const Value undecided = body->addInput({}, Type::Bool, {"candidates"});
    const Value kept = body->addInput({}, Type::Bool, {"candidates"});
    const Value boxes = body->borrow(rotated);
    const Value groups = body->borrow(labels);

    const Value best = node(Type::Long, "ArgMax", {cast(undecided, Type::Float)});
    const Value isBest = equal(range(extentOf(groups, 0)), best);
    const Value isBeaten =
        equal(groups, gather(groups, best)) & (rotatedIou(gather(boxes, best), boxes) > maxIou);
    const Value left = undecided & node("Not", {node("Or", {isBest, isBeaten})});
    body->addOutput({}, node("ReduceMax", {cast(left, Type::Float)}, {{"keepdims", 0}}) > 0.0, {});
    body->addOutput({}, left, {"candidates"});
    body->addOutput({}, node("Or", {kept, isBest}), {"candidates"});

    const Value all = labels >= 0.0;
    const Values results = rotated.graph->addNode(
        "Loop", {squeeze(most, 0), squeeze(extentOf(labels, 0), 0) > 0.0, all, node("Not", {all})},
        {{"body", body}}, {Type::Bool, Type::Bool});
    return indicesOf(results[1]);
}

} // namespace headroom::onnx
