#pragma once

#include "engine/formats/label_format.h"

// For the formats of drawing tools, in which an object may be made of several shapes.

namespace headroom {

struct DrawnShape {
    enum class Kind { Rectangle, Outline, Dots, Unusable };

    Kind kind = Kind::Unusable;
    std::string toolsName; ///< Such as "polyline".
    std::string label;
    Polygon points;    ///< For a rectangle, any points whose extent it is.
    std::string group; ///< Empty if it is in none.
    bool crowd = false;
    bool difficult = false;
    int visibility = 2; ///< Of dots.
};

/// Empty if it has no points.
std::optional<Box> extentOf(const DrawnShape& shape);

/// The polygons of one label in a group are one object, along with its rectangle if it has just
/// one. Dots become the keypoints of their group's only object. Other dots and lines are reported.
void addShapes(const std::vector<DrawnShape>& shapes, ParsedImage& image, ParsedLabels& labels);

/// The other way: its box and then its parts, which share `group`.
std::vector<DrawnShape> shapesOf(const Annotation& annotation, const std::string& label,
                                 const std::string& group);

/// The corners of `box`, turned clockwise about `pivot`.
Polygon turnedCorners(const Box& box, double degrees, Point pivot);

/// Two opposite corners of the box around a turned ellipse.
Polygon cornersAroundEllipse(Point centre, Point radii, double degrees);

} // namespace headroom
