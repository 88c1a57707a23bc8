#include "ui/annotate/shape_handles.h"

#include "engine/geometry/polygon.h"
#include "ui/annotate/manipulation.h"

#include <QtMath>

namespace headroom::ui {
namespace {

Point clampedTo(Point point, Size image)
{
    return {std::clamp<double>(point.x, 0, image.width),
            std::clamp<double>(point.y, 0, image.height)};
}

std::optional<Handle> keypointHandleAt(const Shape& shape, Point point, double reach, Size image)
{
    const auto distance = [point](const Keypoint& one) {
        return one.visibility > 0 ? distanceBetween(one.position, point) : HUGE_VAL;
    };
    const auto nearest = std::ranges::min_element(shape.keypoints(), {}, distance);
    if (nearest == shape.keypoints().end() || distance(*nearest) > reach)
        return std::nullopt;
    const auto index = static_cast<std::size_t>(nearest - shape.keypoints().begin());
    return Handle{
        [=, visibility = nearest->visibility](Point to) {
            return withKeypoint(shape, index, {clampedTo(to, image), visibility}, image);
        },
        withKeypoint(shape, index,
                     nearest->visibility == 2 ? Keypoint{nearest->position, 1} : Keypoint(),
                     image)};
}

/// One vertex among the rings of one of a shape's polygons.
struct Vertex {
    std::size_t part = 0;
    std::vector<Polygon> rings;
    std::size_t ring = 0;
    std::size_t index = 0;

    /// With nowhere to move to, it is deleted, and so is a ring that would have too few.
    Shape movedIn(const Shape& shape, std::optional<Point> to) const
    {
        std::vector<Polygon> changed = rings;
        if (to)
            changed[ring][index] = *to;
        else if (changed[ring].size() > 3)
            changed[ring].erase(changed[ring].begin() + static_cast<std::ptrdiff_t>(index));
        else if (ring > 0)
            changed.erase(changed.begin() + static_cast<std::ptrdiff_t>(ring));
        else
            changed.clear();
        std::vector<Polygon> parts = shape.mask().polygons();
        parts[part] = bridged(changed);
        std::erase_if(parts, std::mem_fn(&Polygon::empty));
        const Mask mask(std::move(parts));
        return mask.area() > 0 ? shape.withMask(mask) : shape;
    }
};

/// On an edge, the vertex is a new one.
std::optional<Handle> vertexHandleAt(const Shape& shape, Point point, double reach, Size image,
                                     bool onEdges)
{
    std::optional<Vertex> best;
    for (std::size_t part = 0; part < shape.mask().polygons().size(); ++part) {
        const std::vector<Polygon> rings = ringsOf(shape.mask().polygons()[part]);
        for (std::size_t ring = 0; ring < rings.size(); ++ring) {
            const Polygon& own = rings[ring];
            for (std::size_t index = 0; index < own.size(); ++index) {
                const Point near =
                    onEdges ? nearestOnSegment(own[(index + own.size() - 1) % own.size()],
                                               own[index], point)
                            : own[index];
                if (distanceBetween(near, point) <= reach) {
                    reach = distanceBetween(near, point);
                    best = {part, rings, ring, index};
                }
            }
        }
    }
    if (!best)
        return std::nullopt;
    Polygon& own = best->rings[best->ring];
    if (onEdges)
        own.insert(own.begin() + static_cast<std::ptrdiff_t>(best->index), point);
    return Handle{[shape, image, vertex = *best](Point to) {
                      return vertex.movedIn(shape, clampedTo(to, image));
                  },
                  onEdges ? std::nullopt : std::optional(best->movedIn(shape, std::nullopt))};
}

Point knobOf(const RotatedBox& box, double reach)
{
    return Transform::rotation(box.degrees, box.centre)(
        Point{box.centre.x + box.width / 2 + 4 * reach, box.centre.y});
}

std::optional<Handle> rotatedHandleAt(const Shape& shape, Point point, double reach, Size image)
{
    const RotatedBox box = shape.rectangle();
    const auto with = [=](const RotatedBox& changed) {
        const Box around = intersection(changed.extent(), Box::covering(image));
        return changed.area() > 0 && around.area() > 0
                   ? Shape(around, {shape.mask(), shape.keypoints(), changed})
                   : shape;
    };
    if (distanceBetween(point, knobOf(box, reach)) <= reach)
        return Handle{[=](Point to) {
            return with({box.centre, box.width, box.height,
                         qRadiansToDegrees(std::atan2(to.y - box.centre.y, to.x - box.centre.x))});
        }};
    const Transform upright = Transform::rotation(-box.degrees, box.centre);
    const Box own{box.centre.x - box.width / 2, box.centre.y - box.height / 2, box.width,
                  box.height};
    const ResizeHandle sides = handleAt(own, upright(point), reach);
    if (!sides)
        return std::nullopt;
    return Handle{[=](Point to) {
        const auto [x, y] = upright(to);
        const Box resized = Box::spanning(
            {sides.horizontal < 0 ? x : own.x, sides.vertical < 0 ? y : own.y},
            {sides.horizontal > 0 ? x : own.right(), sides.vertical > 0 ? y : own.bottom()});
        return with(
            {upright.inverted()(resized.centre()), resized.width, resized.height, box.degrees});
    }};
}

} // namespace

std::optional<Handle> shapeHandleAt(const Shape& shape, Point point, double reach, Size image)
{
    std::optional<Handle> handle = keypointHandleAt(shape, point, reach, image);
    if (!handle)
        handle = vertexHandleAt(shape, point, reach, image, /*onEdges=*/false);
    if (!handle)
        handle = vertexHandleAt(shape, point, reach / 2, image, /*onEdges=*/true);
    return handle || !shape.rotated() ? handle : rotatedHandleAt(shape, point, reach, image);
}

Polygon placesOfHandles(const Shape& shape, double reach)
{
    Polygon places;
    if (shape.rotated()) {
        places = shape.rectangle().corners();
        places.push_back(knobOf(shape.rectangle(), reach));
    } else if (!shape.isStuff()) {
        places = shape.box.corners();
    }
    for (const Polygon& polygon : shape.mask().polygons())
        places.insert(places.end(), polygon.begin(), polygon.end());
    return places;
}

Shape withKeypoint(const Shape& shape, std::size_t index, const Keypoint& keypoint, Size image)
{
    ShapeParts parts = shape.parts();
    parts.keypoints.resize(std::max(parts.keypoints.size(), index + 1));
    parts.keypoints[index] = keypoint;
    const Box& box = shape.box;
    if (keypoint.visibility == 0 || shape.kind() != ShapeKind::Box ||
        (box.area() > 0 && box.contains(keypoint.position)))
        return {box, std::move(parts)};
    Polygon held = box.corners();
    const Box tight = extentOf({held, {keypoint.position}});
    const double margin = std::max(2.0, std::max(tight.width, tight.height) / 12);
    for (const Keypoint& one : parts.keypoints) {
        const auto [x, y] = one.position;
        if (one.visibility > 0)
            held.insert(held.end(), {{x - margin, y - margin}, {x + margin, y + margin}});
    }
    return {intersection(extentOf({held}), Box::covering(image)), std::move(parts)};
}

} // namespace headroom::ui
