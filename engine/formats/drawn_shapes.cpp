#include "engine/formats/drawn_shapes.h"

#include <map>
#include <set>

namespace headroom {
namespace {

using DrawnKind = DrawnShape::Kind;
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
        if (drawn->kind() == DrawnKind::Rectangle)
            box = shape.box;
        else if (drawn->kind() == DrawnKind::Bitmap)
            parts.mask = shape.mask();
        else if (drawn->kind() == DrawnKind::Outline)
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

/// Users also group objects that merely belong together.
bool canBeOneObject(const DrawnShapes& shapes)
{
    std::map<DrawnKind, int> counts;
    std::set<std::int64_t> outlineTracks;
    std::optional<Box> rectangle;
    std::vector<Polygon> others;
    for (const DrawnShape* drawn : shapes) {
        ++counts[drawn->kind()];
        if (const std::optional<std::int64_t>& track = drawn->object.annotation.trackId;
            track && drawn->kind() == DrawnKind::Outline)
            outlineTracks.insert(*track);
        if (drawn->kind() == DrawnKind::Rectangle)
            rectangle = drawn->shape().box;
        else
            others.push_back(drawn->shape().box.corners());
    }
    return counts[DrawnKind::Rectangle] <= 1 && counts[DrawnKind::Rotated] <= 1 &&
           counts[DrawnKind::Bitmap] + std::min(counts[DrawnKind::Outline], 1) <= 1 &&
           outlineTracks.size() <= 1 &&
           (!rectangle || others.empty() || intersection(*rectangle, extentOf(others)).area() > 0);
}

/// The shapes of each object, in the order of the file.
std::vector<DrawnShapes> sortIntoObjects(const DrawnShapes& shapes)
{
    std::map<std::pair<std::string, std::string>, DrawnShapes> groups;
    for (DrawnShape* shape : shapes)
        groups[{shape->group, shape->object.className}].push_back(shape);
    std::vector<DrawnShapes> objects;
    for (const auto& [key, group] : groups) {
        if (!key.first.empty() && canBeOneObject(group))
            objects.push_back(group);
        else
            std::ranges::transform(group, std::back_inserter(objects),
                                   [](DrawnShape* shape) { return DrawnShapes{shape}; });
    }
    std::ranges::sort(objects, {}, [](const DrawnShapes& object) { return object.front(); });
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
    DrawnShapes areas;
    DrawnShapes others;
    for (DrawnShape& shape : shapes)
        (shape.kind() == DrawnKind::Keypoints || shape.kind() == DrawnKind::Unusable ? others
                                                                                     : areas)
            .push_back(&shape);
    std::map<std::string, std::vector<std::size_t>> objectsOfGroup;
    for (const DrawnShapes& object : sortIntoObjects(areas)) {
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
