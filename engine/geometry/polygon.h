#pragma once

#include "engine/geometry/box.h"

namespace headroom {

double areaOf(const Polygon& polygon);
/// By the even-odd rule.
bool encloses(const Polygon& polygon, Point point);
/// The part inside `window`, which is empty if there is none.
Polygon clippedTo(Polygon polygon, const Box& window);

/// The corners of the smallest convex polygon around the points.
Polygon convexHullOf(Polygon points);

/// Positive if it runs clockwise on the screen.
double signedAreaOf(const Polygon& polygon);
/// Whether two of its edges cross.
bool crossesItself(const Polygon& polygon);

/// One polygon that covers what the `rings` do, which it links by lines of no width. A hole must
/// run the other way round than the outlines. No ring may be empty.
Polygon bridged(const std::vector<Polygon>& rings);
/// The reverse, with the largest ring first. Any other polygon is its own only ring.
std::vector<Polygon> ringsOf(const Polygon& polygon);

/// The point of the segment from `from` to `to` that is nearest to `point`.
Point nearestOnSegment(Point from, Point to, Point point);

} // namespace headroom
