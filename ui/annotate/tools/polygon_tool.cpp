#include "ui/annotate/tools/polygon_tool.h"

#include "engine/geometry/polygon.h"

#include <utility>

namespace headroom::ui {
namespace {

/// Empty if the ring lies partly inside a polygon and partly outside it.
std::optional<Mask> withRing(const Mask& mask, Polygon ring)
{
    std::vector<Polygon> parts = mask.polygons();
    const auto around = std::ranges::find_if(
        parts, [&ring](const Polygon& part) { return encloses(part, ring.front()); });
    if (around == parts.end()) {
        parts.push_back(std::move(ring));
        return Mask(std::move(parts));
    }
    if (!std::ranges::all_of(ring, std::bind_front(encloses, *around)))
        return std::nullopt;
    if ((signedAreaOf(ring) > 0) == (signedAreaOf(*around) > 0))
        std::ranges::reverse(ring);
    *around = bridged({*around, ring});
    return Mask(std::move(parts));
}

} // namespace

bool PolygonTool::press(const Pointer& pointer)
{
    if (!cursorAt(pointer))
        return false;
    m_cursor = pointer.within(m_editor.image()->size);
    if (m_vertices.empty()) {
        const Annotation* selected = m_editor.soleSelected();
        m_altersSelected = pointer.holds(Qt::ShiftModifier) && selected &&
                           selected->shape.kind() == ShapeKind::Polygon;
        if (!m_altersSelected)
            m_editor.select({});
    }
    // The second press of a double click lands on the last vertex.
    if (m_vertices.size() >= 3 &&
        (distanceBetween(m_cursor, m_vertices.front()) <= pointer.reach() ||
         distanceBetween(m_cursor, m_vertices.back()) <= pointer.reach() / 3))
        finish();
    else if (m_vertices.empty() || m_vertices.back() != m_cursor)
        m_vertices.push_back(m_cursor);
    m_isPressed = true;
    return true;
}

void PolygonTool::move(const Pointer& pointer)
{
    m_cursor = pointer.within(m_editor.image()->size);
    if (m_isPressed && isUnfinished() &&
        distanceBetween(m_cursor, m_vertices.back()) > 2 * pointer.reach())
        m_vertices.push_back(m_cursor);
}

void PolygonTool::release(const Pointer& pointer)
{
    m_isPressed = false;
    if (pointer.isDragging && m_vertices.size() >= 3 &&
        distanceBetween(m_cursor, m_vertices.front()) <= 2 * pointer.reach())
        finish();
}

bool PolygonTool::key(const QKeyEvent& event)
{
    if (m_vertices.size() < 3 || (event.key() != Qt::Key_Return && event.key() != Qt::Key_Enter))
        return false;
    finish();
    return true;
}

void PolygonTool::finish()
{
    if (areaOf(m_vertices) <= 0)
        return;
    const Annotation* selected = m_altersSelected ? m_editor.soleSelected() : nullptr;
    if (!selected) {
        m_editor.addObject(tr("Draw a polygon"),
                           Shape::of(Mask(std::vector<Polygon>{std::exchange(m_vertices, {})})));
        return;
    }
    const std::optional<Mask> mask = withRing(selected->shape.mask(), m_vertices);
    if (!mask) {
        m_editor.report(
            tr("A hole must lie wholly inside its polygon. Backspace takes back a vertex."));
        return;
    }
    m_vertices.clear();
    Annotation changed = *selected;
    changed.shape = changed.shape.withMask(*mask);
    m_editor.updateObjects(tr("Add a hole or a part"), {changed});
}

bool PolygonTool::cancel()
{
    return !std::exchange(m_vertices, {}).empty();
}

void PolygonTool::paint(OverlayPainter& painter) const
{
    if (m_vertices.empty())
        return;
    Polygon draft = m_vertices;
    draft.push_back(m_cursor);
    painter.paintPath(draft);
    painter.paintHandles(m_vertices);
}

std::optional<Qt::CursorShape> PolygonTool::cursorAt(const Pointer& pointer) const
{
    return isUnfinished() || !pointer.holds(Qt::ControlModifier) ? std::optional(Qt::CrossCursor)
                                                                 : std::nullopt;
}

} // namespace headroom::ui
