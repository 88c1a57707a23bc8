#pragma once

#include "engine/dataset/dataset.h"

#include <span>

// Finding, moving and resizing whole objects. `reach` is how near counts as touching, in the
// image's pixels. The regions of a label map stay where they are.

namespace headroom::ui {

/// Which sides of a box a point would drag.
struct ResizeHandle {
    int horizontal = 0; ///< -1 for the left, 1 for the right.
    int vertical = 0;   ///< -1 for the top, 1 for the bottom.

    explicit operator bool() const { return horizontal != 0 || vertical != 0; }
};

ResizeHandle handleAt(const Box& box, Point point, double reach);
bool touches(const Shape& shape, Point point, double reach);

/// Moves the objects together, as far as keeps all of them inside the image.
void moveObjects(std::span<Annotation> objects, Point by, Size image);
/// Moves the sides that `handle` holds. They stay inside the image, and may cross the opposite
/// ones.
void resizeObject(Annotation& object, ResizeHandle handle, Point by, Size image);

} // namespace headroom::ui
