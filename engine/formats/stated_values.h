#pragma once

#include "engine/formats/parsed_labels.h"
#include "engine/text/text.h"

// Turning the numbers and words of any label file into shapes and attributes.

namespace headroom {

/// Empty unless both are numbers that a size could be.
std::optional<Size> statedSize(double width, double height);

/// Why a mask cannot have that size, or nothing if it can.
std::string faultOfMaskSize(std::optional<Size> size);

Box boxAround(Point centre, double width, double height);
/// From four numbers as they stand in `numbers`, in one of `boxOrders`.
Box boxInOrder(const Box& numbers, std::string_view order);

// A NaN among the numbers of any of these makes its box NaN, and so does having no point.

/// Fewer than three points give only their extent.
Shape outlineShape(Polygon outline);
Shape ellipseShape(Point centre, Point radii, double degrees);
Shape rotatedShape(const RotatedBox& rotated);
Shape maskShape(Mask mask);
/// Its box is that around the labelled ones.
Shape keypointShape(std::vector<Keypoint> keypoints);

/// A bitmap whose `counts` run along its rows, with its top left corner at `origin`.
Mask maskOfRows(Size size, std::vector<std::int64_t> counts, Point origin = {});
/// From a picture in which what is black or transparent is clear. Throws if it cannot be read.
Mask maskOfPicture(std::string bytes, Point origin);

/// From COCO's number, whatever it is.
int visibilityOf(double stated);

/// A truth value or a number if it reads as one and would be written the same way again.
Attributes::mapped_type attributeOfText(const std::string& text);
/// Moves the attributes that name a track, a crowd or a difficult object into their fields.
void promoteAttributes(Annotation& annotation);
/// CVAT writes a rotated box as the upright one with an attribute "rotation", in degrees.
void promoteRotation(Annotation& annotation);

/// For tools that have no classes: the lower it is, the likelier that attribute stands for one.
std::ptrdiff_t rankAsClassAttribute(std::string_view name);
/// Such an answer is no class.
bool isYesOrNo(std::string_view answer);

/// Whether a line that cannot be read was meant as an object, and is no heading or remark.
bool looksLikeAnObject(std::string_view line);

bool startsWithAny(const Path& file, std::initializer_list<std::string_view> starts);

} // namespace headroom
