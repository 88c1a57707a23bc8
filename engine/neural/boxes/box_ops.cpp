#include "engine/neural/boxes/box_ops.h"

namespace headroom {
namespace {

constexpr double tinyArea = 1e-7;

struct Edges {
    Tensor left;
    Tensor top;
    Tensor right;
    Tensor bottom;

    static Edges of(const Tensor& boxes)
    {
        const std::vector<Tensor> edges = boxes.unbind(-1);
        return {edges[0], edges[1], edges[2], edges[3]};
    }

    Tensor area() const { return (right - left).clamp_min(0) * (bottom - top).clamp_min(0); }
};

Tensor sharedArea(const Edges& a, const Edges& b)
{
    return Edges{a.left.maximum(b.left), a.top.maximum(b.top), a.right.minimum(b.right),
                 a.bottom.minimum(b.bottom)}
        .area();
}

Tensor hullArea(const Edges& a, const Edges& b)
{
    return Edges{a.left.minimum(b.left), a.top.minimum(b.top), a.right.maximum(b.right),
                 a.bottom.maximum(b.bottom)}
        .area();
}

} // namespace

Tensor toCorners(std::span<const Box> boxes)
{
    std::vector<double> corners;
    for (const Box& box : boxes)
        corners.insert(corners.end(), {box.x, box.y, box.right(), box.bottom()});
    return torch::tensor(corners, torch::kFloat).view({std::ssize(boxes), 4});
}

Tensor centresOf(const Tensor& boxes)
{
    return (boxes.slice(-1, 0, 2) + boxes.slice(-1, 2)) / 2;
}

Tensor sizesOf(const Tensor& boxes)
{
    return boxes.slice(-1, 2) - boxes.slice(-1, 0, 2);
}

Tensor toCentres(const Tensor& boxes)
{
    return torch::cat({centresOf(boxes), sizesOf(boxes)}, -1);
}

Tensor fromCentres(const Tensor& centred)
{
    const Tensor half = centred.slice(-1, 2) / 2;
    return torch::cat({centred.slice(-1, 0, 2) - half, centred.slice(-1, 0, 2) + half}, -1);
}

Tensor boxIou(const Tensor& a, const Tensor& b)
{
    const Edges first = Edges::of(a);
    const Edges second = Edges::of(b);
    const Tensor shared = sharedArea(first, second);
    return shared / (first.area() + second.area() - shared + tinyArea);
}

Tensor generalisedBoxIou(const Tensor& a, const Tensor& b)
{
    const Edges first = Edges::of(a);
    const Edges second = Edges::of(b);
    const Tensor shared = sharedArea(first, second);
    const Tensor either = first.area() + second.area() - shared + tinyArea;
    const Tensor hull = hullArea(first, second) + tinyArea;
    return shared / either - (hull - either) / hull;
}

Tensor containsPoints(const Tensor& boxes, const Tensor& points, double leastSide)
{
    const Tensor centres = centresOf(boxes).unsqueeze(-2);
    const Tensor reaches = sizesOf(boxes).clamp_min(leastSide).unsqueeze(-2) / 2;
    const auto along = [&](std::int64_t axis) {
        return (points.select(-1, axis).unsqueeze(-2) - centres.select(-1, axis)).abs() <=
               reaches.select(-1, axis);
    };
    return along(0) & along(1);
}

Tensor isInAny(const Tensor& boxes, const Tensor& points)
{
    Tensor inside = points.new_zeros({boxes.size(0), points.size(-2)}, torch::kBool);
    const std::int64_t chunk = chunkFor(points.size(-2));
    for (std::int64_t first = 0; first < boxes.size(1); first += chunk)
        inside |= containsPoints(boxes.slice(1, first, first + chunk), points).any(1);
    return inside;
}

} // namespace headroom
