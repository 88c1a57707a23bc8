#include "engine/formats/drawn_shapes.h"

#include <map>

namespace headroom {
namespace {

using ShapeKind = DrawnShape::Kind;
using DrawnShapes = std::vector<DrawnShape*>;

void adoptDetails(Annotation& whole, Annotation& part)
{
    whole.crowd = whole.crowd || part.crowd;
    whole.difficult = whole.difficult || part.difficult;
    whole.trackId = whole.trackId ? whole.trackId : part.trackId;
    whole.attributes.merge(part.attributes);
}

ParsedObject objectOf(const DrawnShapes& shapes)
{
    if (shapes.size() == 1)
        return std::move(shapes.front()->object);
    ParsedObject object{shapes.front()->object.className};
    std::optional<Box> box;
    std::vector<Polygon> polygons;
    ShapeParts parts;
    for (DrawnShape* drawn : shapes) {
        adoptDetails(object.annotation, drawn->object.annotation);
        const Shape& shape = drawn->shape();
        if (drawn->kind() == ShapeKind::Rectangle)
            box = shape.box;
        else if (drawn->kind() == ShapeKind::Bitmap)
            parts.mask = shape.mask();
        else if (drawn->kind() == ShapeKind::Outline)
            std::ranges::copy(shape.mask().polygons(), std::back_inserter(polygons));
        else
            parts.rotated = shape.rotated() ? shape.rotated()
                                            : RotatedBox::around(shape.mask().polygons().front());
    }
    if (!polygons.empty())
        parts.mask = Mask(std::move(polygons));
    if (!box)
        box = parts.mask.empty() ? shapes.front()->shape().box : maskShape(parts.mask).box;
    object.annotation.shape = {*box, std::move(parts)};
    return object;
}

/// The shapes of each object, in the order of the file.
std::vector<DrawnShapes> sortIntoObjects(std::vector<DrawnShape>& shapes)
{
    using Key = std::pair<std::string, std::string>;
    std::map<Key, std::map<ShapeKind, int>> counts;
    for (const DrawnShape& shape : shapes)
        ++counts[{shape.group, shape.object.className}][shape.kind()];

    std::vector<DrawnShapes> objects;
    std::map<Key, std::size_t> places;
    for (DrawnShape& shape : shapes) {
        if (shape.kind() == ShapeKind::Keypoints || shape.kind() == ShapeKind::Unusable)
            continue;
        const Key key{shape.group, shape.object.className};
        std::map<ShapeKind, int>& count = counts[key];
        const bool isAlone = shape.group.empty() || count[ShapeKind::Rectangle] > 1 ||
                             count[ShapeKind::Rotated] > 1 ||
                             count[ShapeKind::Bitmap] + std::min(count[ShapeKind::Outline], 1) > 1;
        const std::size_t place =
            isAlone ? objects.size() : places.emplace(key, objects.size()).first->second;
        (place == objects.size() ? objects.emplace_back() : objects[place]).push_back(&shape);
    }
    return objects;
}

void attachKeypoints(const DrawnShapes& drawn, ParsedObject& owner)
{
    ShapeParts parts = owner.annotation.shape.parts();
    Skeleton skeleton;
    for (DrawnShape* shape : drawn) {
        for (std::size_t index = 0; const Keypoint& keypoint : shape->shape().keypoints()) {
            parts.keypoints.push_back(keypoint);
            if (shape->object.skeleton)
                skeleton.names.push_back(shape->object.skeleton->names.at(index++));
            else if (shape->object.className != owner.className)
                skeleton.names.push_back(tidied(shape->object.className));
            skeleton.nameUpTo(parts.keypoints.size());
        }
        if (shape->object.skeleton)
            adoptDetails(owner.annotation, shape->object.annotation);
    }
    owner.annotation.shape = {owner.annotation.shape.box, std::move(parts)};
    owner.skeleton = drawn.size() == 1 && drawn.front()->object.skeleton
                         ? drawn.front()->object.skeleton
                         : std::make_shared<const Skeleton>(std::move(skeleton));
}

/// What a reader would take for the box if there were no rectangle.
std::optional<Box> impliedBox(const Shape& shape, Size image)
{
    if (shape.mask().empty() && !shape.rotated())
        return std::nullopt;
    return intersection(shape.mask().empty() ? shape.rotated()->extent() : shape.mask().extent(),
                        Box::covering(image));
}

} // namespace

DrawnShape::Kind DrawnShape::kind() const
{
    if (!hasArea)
        return Kind::Unusable;
    if (!shape().keypoints().empty())
        return Kind::Keypoints;
    if (shape().mask().empty())
        return shape().rotated() ? Kind::Rotated : Kind::Rectangle;
    if (shape().mask().bitmap())
        return Kind::Bitmap;
    return object.isOriented ? Kind::Rotated : Kind::Outline;
}

void addShapes(std::vector<DrawnShape> shapes, ParsedImage& image)
{
    DrawnShapes others;
    for (DrawnShape& shape : shapes) {
        if (shape.kind() == ShapeKind::Keypoints || shape.kind() == ShapeKind::Unusable)
            others.push_back(&shape);
    }
    std::map<std::string, std::vector<std::size_t>> objectsOfGroup;
    for (const DrawnShapes& object : sortIntoObjects(shapes)) {
        objectsOfGroup[object.front()->group].push_back(image.objects.size());
        image.objects.push_back(objectOf(object));
    }

    std::map<std::size_t, DrawnShapes> keypointsOfObject;
    for (DrawnShape* shape : others) {
        const std::vector<std::size_t>& owners = objectsOfGroup[shape->group];
        if (shape->hasArea && !shape->group.empty() && owners.size() == 1) {
            keypointsOfObject[owners.front()].push_back(shape);
        } else if (shape->hasArea && shape->object.skeleton) {
            // Its points may lie on one line.
            Box& box = image.objects.emplace_back(std::move(shape->object)).annotation.shape.box;
            box = boxAround(box.centre(), std::max(box.width, 1.0), std::max(box.height, 1.0));
        } else {
            image.leaveOut(std::format("a shape with no area ({}, '{}')", shape->toolsName,
                                       shape->object.className),
                           shape->shape().box);
        }
    }
    for (const auto& [index, drawn] : keypointsOfObject)
        attachKeypoints(drawn, image.objects[index]);
}

std::vector<DrawnShape> shapesOf(const Annotation& annotation, const ObjectClass& objectClass,
                                 Size image, const std::string& group)
{
    const Shape& whole = annotation.shape;
    std::vector<Shape> parts;
    if (const std::optional<Box> implied = impliedBox(whole, image);
        !implied || !areWithin(*implied, whole.box, 1e-4))
        parts.emplace_back(whole.box);
    if (whole.rotated())
        parts.push_back(rotatedShape(*whole.rotated()));
    if (whole.mask().bitmap())
        parts.push_back(maskShape(whole.mask()));
    for (const Polygon& polygon : whole.mask().polygons())
        parts.push_back(maskShape(Mask(std::vector<Polygon>{polygon})));
    if (whole.hasKeypoints())
        parts.push_back(keypointShape(whole.keypoints()));

    std::vector<DrawnShape> shapes;
    for (const Shape& part : parts) {
        DrawnShape& drawn = shapes.emplace_back(
            DrawnShape{.object = {objectClass.name, shapes.empty() ? annotation : Annotation()},
                       .group = parts.size() > 1 ? group : ""});
        drawn.object.annotation.shape = part;
    }
    return shapes;
}

} // namespace headroom
