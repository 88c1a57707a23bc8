#pragma once

#include "engine/formats/stated_values.h"

// For the formats of drawing tools, in which an object may be made of several shapes.

namespace headroom {

struct DrawnShape {
    enum class Kind { Rectangle, Rotated, Outline, Bitmap, Keypoints, Unusable };

    /// Its shape has one kind of part at most, and its `className` is the tool's label. Keypoints
    /// with no skeleton are loose points, which that label names.
    ParsedObject object;
    std::string toolsName; ///< Such as "polyline".
    std::string group;     ///< Empty if it is in none.
    bool hasArea = true;   ///< False for a line, whose box then only says where it is.

    Kind kind() const;
    const Shape& shape() const { return object.annotation.shape; }
};

/// The shapes of one label in a group are one object, if they can be its box, its rotated box and
/// its mask. Points and skeletons become the keypoints of their group's only object, and a skeleton
/// is otherwise an object of its own. Other points and lines are reported.
void addShapes(std::vector<DrawnShape> shapes, ParsedImage& image);

/// The other way. Several shapes share `group`, and the first has the object's flags and
/// attributes. There is no rectangle where the other shapes imply it.
std::vector<DrawnShape> shapesOf(const Annotation& annotation, const ObjectClass& objectClass,
                                 Size image, const std::string& group);

} // namespace headroom
