#include "engine/formats/drawn_shapes.h"

#include <map>

namespace headroom {

namespace {

using DrawnShapes = std::vector<const DrawnShape*>;

Box extentOrNan(const std::vector<Polygon>& polygons)
{
    for (const Polygon& polygon : polygons) {
        if (std::ranges::any_of(polygon, [](Point point) { return std::isnan(point.x + point.y); }))
            return {std::nan("")};
    }
    return extentOf(polygons);
}

ParsedObject objectOf(const DrawnShapes& shapes)
{
    const DrawnShape& first = *shapes.front();
    std::vector<Polygon> polygons;
    const DrawnShape* rectangle = nullptr;
    for (const DrawnShape* shape : shapes) {
        if (shape->kind == DrawnShape::Kind::Rectangle)
            rectangle = shape;
        else
            polygons.push_back(shape->points);
    }
    const Box box = extentOrNan(rectangle ? std::vector<Polygon>{rectangle->points} : polygons);
    return {first.label,
            {.shape = {box, {Mask(std::move(polygons))}},
             .crowd = first.crowd,
             .difficult = first.difficult}};
}

bool hasArea(const DrawnShape& shape)
{
    return (shape.kind == DrawnShape::Kind::Rectangle || shape.kind == DrawnShape::Kind::Outline) &&
           !shape.points.empty();
}

/// The shapes of each object, in the order of the file.
std::vector<DrawnShapes> sortIntoObjects(const std::vector<DrawnShape>& shapes)
{
    using Key = std::pair<std::string, std::string>;
    std::map<Key, int> rectangles;
    for (const DrawnShape& shape : shapes)
        rectangles[{shape.group, shape.label}] += shape.kind == DrawnShape::Kind::Rectangle ? 1 : 0;

    std::vector<DrawnShapes> objects;
    std::map<Key, std::size_t> places;
    for (const DrawnShape& shape : shapes) {
        if (!hasArea(shape))
            continue;
        const Key key{shape.group, shape.label};
        const bool isAlone = shape.group.empty() || rectangles[key] > 1;
        const std::size_t place =
            isAlone ? objects.size() : places.emplace(key, objects.size()).first->second;
        (place == objects.size() ? objects.emplace_back() : objects[place]).push_back(&shape);
    }
    return objects;
}

} // namespace

std::optional<Box> extentOf(const DrawnShape& shape)
{
    return shape.points.empty() ? std::nullopt
                                : std::optional(extentOf(std::vector<Polygon>{shape.points}));
}

void addShapes(const std::vector<DrawnShape>& shapes, ParsedImage& image, ParsedLabels& labels)
{
    std::map<std::string, std::vector<std::size_t>> objectsOfGroup;
    for (const DrawnShapes& object : sortIntoObjects(shapes)) {
        objectsOfGroup[object.front()->group].push_back(image.objects.size());
        image.objects.push_back(objectOf(object));
    }
    for (const DrawnShape& shape : shapes) {
        const std::vector<std::size_t>& owners = objectsOfGroup[shape.group];
        if (shape.kind == DrawnShape::Kind::Dots && !shape.group.empty() && owners.size() == 1) {
            Shape& owner = image.objects[owners.front()].annotation.shape;
            ShapeParts parts = owner.parts();
            for (const Point& point : shape.points)
                parts.keypoints.push_back({point, shape.visibility});
            owner = {owner.box, std::move(parts)};
        } else if (!hasArea(shape)) {
            labels.leaveOut(
                image, std::format("a shape with no area ({}, '{}')", shape.toolsName, shape.label),
                extentOf(shape));
        }
    }
}

std::vector<DrawnShape> shapesOf(const Annotation& annotation, const std::string& label,
                                 const std::string& group)
{
    const Box& box = annotation.shape.box;
    std::vector<DrawnShape> shapes{{.kind = DrawnShape::Kind::Rectangle,
                                    .label = label,
                                    .points = {{box.x, box.y}, {box.right(), box.bottom()}},
                                    .group = annotation.shape.isPlainBox() ? "" : group,
                                    .crowd = annotation.crowd,
                                    .difficult = annotation.difficult}};
    for (const Polygon& polygon : annotation.shape.mask().polygons())
        shapes.push_back(
            {.kind = DrawnShape::Kind::Outline, .label = label, .points = polygon, .group = group});
    for (const auto& [position, visibility] : annotation.shape.keypoints())
        shapes.push_back({.kind = DrawnShape::Kind::Dots,
                          .label = label,
                          .points = {position},
                          .group = group,
                          .visibility = visibility});
    return shapes;
}

Polygon turnedCorners(const Box& box, double degrees, Point pivot)
{
    return Transform::rotation(degrees, pivot)(box.corners());
}

Polygon cornersAroundEllipse(Point centre, Point radii, double degrees)
{
    const Polygon axes = turnedCorners({0, 0, radii.x, radii.y}, degrees, {});
    const Point reach{std::hypot(axes[1].x, axes[3].x), std::hypot(axes[1].y, axes[3].y)};
    return {{centre.x - reach.x, centre.y - reach.y}, {centre.x + reach.x, centre.y + reach.y}};
}

} // namespace headroom
