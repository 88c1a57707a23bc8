#pragma once

#include "engine/geometry/box.h"

namespace headroom {

double areaOf(const Polygon& polygon);
/// By the even-odd rule.
bool encloses(const Polygon& polygon, Point point);
/// The part inside `window`, which is empty if there is none.
Polygon clippedTo(Polygon polygon, const Box& window);

} // namespace headroom
