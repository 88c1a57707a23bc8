#include "ui/annotate/tools/brush_tool.h"

#include "engine/geometry/rasterising.h"
#include "engine/imaging/mask_shapes.h"

#include <utility>

namespace headroom::ui {

bool BrushTool::press(const Pointer& pointer)
{
    if (!cursorAt(pointer))
        return false;
    m_path = {pointer.position};
    m_diameter = m_options.brushSize / pointer.zoom;
    m_layer = {};
    return true;
}

void BrushTool::move(const Pointer& pointer)
{
    m_pointer = pointer;
    if (distanceBetween(pointer.position, m_path.back()) * pointer.zoom >= 2)
        m_path.push_back(pointer.position);
}

void BrushTool::release(const Pointer& pointer)
{
    m_path.push_back(pointer.position);
    m_layer = {};
    const RunLengths stroke =
        pixelsOfStroke(std::exchange(m_path, {}), m_diameter, m_editor.image()->size);
    if (stroke.area() == 0)
        return;
    if (!m_options.paintsLabelMap) {
        apply(stroke, pointer);
        return;
    }
    const auto classId = m_options.brushMode == BrushMode::Paint
                             ? std::optional(m_editor.classForNewObject())
                             : std::nullopt;
    m_editor.select({});
    m_editor.paintLabelMap(m_editor.image()->id, stroke, classId);
}

void BrushTool::apply(const RunLengths& stroke, const Pointer& pointer)
{
    const Mask mask(stroke);
    const auto isTouched = [&, extent = mask.extent()](const Annotation& object) {
        const Shape& shape = object.shape;
        return !shape.isStuff() && intersection(shape.box, extent).area() > 0 &&
               (shape.mask().empty() ? m_options.brushMode == BrushMode::Paint
                                     : MaskOverlap::of(shape.mask(), mask).shared > 0);
    };
    const Annotation* target = m_editor.soleSelected();
    if (target &&
        (target->shape.isStuff() || (!isTouched(*target) && !pointer.holds(Qt::ShiftModifier))))
        target = nullptr;
    if (!target && m_options.brushMode == BrushMode::Paint) {
        m_editor.addObject(tr("Paint a mask"), Shape::of(mask));
        return;
    }
    for (const Annotation& object : m_editor.image()->annotations) {
        if (!target && !m_editor.isHidden(object) && !m_editor.isLocked(object) &&
            isTouched(object))
            target = &object;
    }
    if (!target)
        return;

    Annotation changed = *target;
    m_editor.select({changed.id});
    const std::optional<Shape> shape = brushed(changed.shape, stroke, m_options.brushMode);
    if (!shape) {
        m_editor.deleteSelection();
        return;
    }
    changed.shape = *shape;
    m_editor.updateObjects(
        m_options.brushMode == BrushMode::Paint ? tr("Paint a mask") : tr("Erase"), {changed});
}

bool BrushTool::cancel()
{
    return !std::exchange(m_path, {}).empty();
}

void BrushTool::paint(OverlayPainter& painter) const
{
    if (!m_path.empty())
        painter.paintStroke(m_layer, m_path, m_diameter, m_options.brushMode == BrushMode::Erase);
    if (m_pointer)
        painter.paintBrush(m_pointer->position, m_options.brushSize);
}

std::optional<Qt::CursorShape> BrushTool::cursorAt(const Pointer& pointer) const
{
    return pointer.holds(Qt::ControlModifier) ? std::nullopt : std::optional(Qt::CrossCursor);
}

} // namespace headroom::ui
