#pragma once

#include "engine/dataset/dataset.h"

// What a brush or an eraser does to labels. A stroke has the size of the image.
namespace headroom {

enum class BrushMode { Paint, Erase };

/// With the stroke added to its mask or taken from it, as a bitmap. Empty if nothing is left.
std::optional<Shape> brushed(const Shape& shape, const RunLengths& stroke, BrushMode mode);

/// The objects of an image after the stroke has been given to one class in its label map, or to
/// none. The other classes' regions lose those pixels.
std::vector<Annotation> withLabelMapPainted(const std::vector<Annotation>& objects,
                                            const RunLengths& stroke,
                                            std::optional<ClassId> classId);

} // namespace headroom
