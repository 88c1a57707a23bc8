#include "ui/annotate/tools/select_tool.h"

#include <utility>

namespace headroom::ui {

std::optional<SelectTool::Drag> SelectTool::dragFrom(const Pointer& pointer) const
{
    const Point at = pointer.position;
    const Selection& selection = m_editor.selection();
    if (pointer.modifiers.testAnyFlags(Qt::ShiftModifier | Qt::ControlModifier))
        return Drag{Drag::Kind::Band, selection, at, at};
    for (const ObjectId id : selection) {
        const Annotation& object = *m_editor.image()->findObject(id);
        const ResizeHandle handle = handleAt(object.shape.box, at, pointer.reach());
        const bool isCorner = handle.horizontal != 0 && handle.vertical != 0;
        if (handle && (isCorner || object.shape.kind() == ShapeKind::Box) &&
            !object.shape.rotated() && !m_editor.isLocked(object))
            return Drag{Drag::Kind::Resize, {id}, at, at, handle};
    }
    const Annotation* under = m_editor.objectAt(at, pointer.reach() / 2);
    if (!under || under->shape.isStuff())
        return std::nullopt;
    const Box& box = under->shape.box;
    const bool isSelected = selection.contains(under->id);
    const bool leavesRoomInside = isSelected
                                      ? box.area() > pointer.visible.area() / 4 &&
                                            distanceBetween(at, box.centre()) > 3 * pointer.reach()
                                      : std::min(box.width, box.height) * pointer.zoom > 60;
    if (leavesRoomInside && !handleAt(box, at, pointer.reach()))
        return std::nullopt;
    return Drag{Drag::Kind::Move, isSelected ? selection : Selection{under->id}, at, at};
}

std::vector<Annotation> SelectTool::draggedObjects() const
{
    std::vector<Annotation> objects = m_editor.selectedObjects();
    // A key may have selected other objects, which were never picked up.
    if (!m_drag || m_drag->objects != m_editor.selection() || m_drag->start == m_drag->end)
        return objects;
    const Point by{m_drag->end.x - m_drag->start.x, m_drag->end.y - m_drag->start.y};
    if (m_drag->kind == Drag::Kind::Move)
        moveObjects(objects, by, m_editor.image()->size);
    else if (m_drag->kind == Drag::Kind::Resize)
        resizeObject(objects.front(), m_drag->handle, by, m_editor.image()->size);
    return objects;
}

bool SelectTool::press(const Pointer& pointer)
{
    m_drag = dragFrom(pointer);
    if (m_drag)
        m_editor.select(m_drag->objects);
    return m_drag.has_value();
}

void SelectTool::move(const Pointer& pointer)
{
    if (pointer.isDragging)
        m_drag->end = pointer.position;
}

void SelectTool::release(const Pointer& pointer)
{
    const std::vector<Annotation> objects = draggedObjects();
    const Drag drag = *std::exchange(m_drag, {});
    if (drag.kind == Drag::Kind::Band)
        selectBand(drag, pointer);
    else if (drag.kind == Drag::Kind::Move && !pointer.isDragging && drag.objects.size() == 1)
        m_editor.chooseAt(drag.start, pointer.reach() / 2);
    else
        m_editor.updateObjects(
            drag.kind == Drag::Kind::Move ? tr("Move objects") : tr("Resize an object"), objects);
}

void SelectTool::selectBand(const Drag& drag, const Pointer& pointer)
{
    const Image& image = *m_editor.image();
    Selection selection = m_editor.selection();
    const Annotation* clicked =
        pointer.isDragging ? nullptr : m_editor.objectAt(drag.start, pointer.reach() / 2);
    if (clicked && selection.erase(clicked->id) == 0)
        selection.insert(clicked->id);
    for (const Annotation& object : image.annotations) {
        if (intersection(object.shape.box, Box::spanning(drag.start, drag.end)).area() > 0 &&
            !m_editor.isHidden(object) && !m_editor.isLocked(object))
            selection.insert(object.id);
    }
    m_editor.select(selection);
}

bool SelectTool::key(const QKeyEvent& event)
{
    const Point by = arrowStep(event);
    std::vector<Annotation> objects = m_editor.selectedObjects();
    if (by == Point() || objects.empty())
        return false;
    if (event.modifiers().testFlag(Qt::ControlModifier)) {
        for (Annotation& object : objects)
            resizeObject(object, {1, 1}, by, m_editor.image()->size);
    } else {
        moveObjects(objects, by, m_editor.image()->size);
    }
    m_editor.updateObjects(tr("Nudge"), objects, Document::Merging::WithItsKind);
    return true;
}

bool SelectTool::cancel()
{
    return std::exchange(m_drag, {}).has_value();
}

void SelectTool::paint(OverlayPainter& painter) const
{
    if (isMovingSelection())
        painter.paintSelected(draggedObjects());
    else if (m_drag)
        painter.paintBand(Box::spanning(m_drag->start, m_drag->end));
}

std::optional<Qt::CursorShape> SelectTool::cursorAt(const Pointer& pointer) const
{
    const std::optional<Drag> drag = dragFrom(pointer);
    if (!drag)
        return std::nullopt;
    if (drag->kind != Drag::Kind::Resize)
        return drag->kind == Drag::Kind::Move ? Qt::SizeAllCursor : Qt::CrossCursor;
    const auto [horizontal, vertical] = drag->handle;
    if (horizontal == 0 || vertical == 0)
        return horizontal == 0 ? Qt::SizeVerCursor : Qt::SizeHorCursor;
    return horizontal == vertical ? Qt::SizeFDiagCursor : Qt::SizeBDiagCursor;
}

} // namespace headroom::ui
