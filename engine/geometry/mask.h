#pragma once

#include "engine/geometry/run_lengths.h"
#include "engine/geometry/transform.h"

#include <memory>

namespace headroom {

/// The region that an object covers: either polygons, one for each of its parts, or a bitmap.
///
/// A bitmap is shared between copies and is never resampled. Transforming it only changes where it
/// is placed, so that takes no memory and loses nothing.
class Mask {
public:
    Mask() = default;
    /// None of the polygons may be empty.
    explicit Mask(std::vector<Polygon> polygons) : m_polygons(std::move(polygons)) {}
    explicit Mask(RunLengths bitmap, const Transform& placement = {});
    /// All the pixels of one class in a label map, rather than those of one object. COCO calls such
    /// regions stuff.
    static Mask stuff(RunLengths bitmap, const Transform& placement = {});

    bool isStuff() const { return m_isStuff; }
    bool empty() const { return m_polygons.empty() && !m_bitmap; }
    const std::vector<Polygon>& polygons() const { return m_polygons; }
    /// Null for a mask of polygons.
    const RunLengths* bitmap() const { return m_bitmap.get(); }
    /// From the bitmap's pixels to the image's.
    const Transform& placement() const { return m_placement; }

    /// Where polygons overlap, the shared part counts for each.
    double area() const;
    Box extent() const;
    bool contains(Point point) const;
    Polygon convexHull() const;
    /// For a caption: the middle of a bitmap's longest column, or else that of the extent.
    Point middle() const;

    Mask transformed(const Transform& transform) const;
    /// A bitmap that is placed at an angle is cut along its own axes, and so may keep more.
    Mask clipped(const Box& window) const;

    bool operator==(const Mask& other) const;

private:
    std::vector<Polygon> m_polygons;
    std::shared_ptr<const RunLengths> m_bitmap;
    Transform m_placement;
    bool m_isStuff = false;
};

} // namespace headroom
