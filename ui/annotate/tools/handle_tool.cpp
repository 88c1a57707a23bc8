#include "ui/annotate/tools/handle_tool.h"

#include <utility>

namespace headroom::ui {

std::optional<Handle> HandleTool::handleUnder(const Pointer& pointer) const
{
    const Annotation* object = m_editor.soleSelected();
    if (!object || pointer.holds(Qt::ControlModifier))
        return std::nullopt;
    return shapeHandleAt(object->shape, pointer.position, pointer.reach(), m_editor.image()->size);
}

std::vector<Annotation> HandleTool::reshaped() const
{
    const Annotation* object = m_editor.image()->findObject(m_object);
    if (!object)
        return {};
    std::vector objects{*object};
    objects.front().shape = m_shape;
    return objects;
}

bool HandleTool::press(const Pointer& pointer)
{
    m_handle = handleUnder(pointer);
    if (!m_handle)
        return false;
    m_object = m_editor.soleSelected()->id;
    m_shape = m_editor.soleSelected()->shape;
    if (pointer.holds(Qt::ShiftModifier))
        m_shape = m_handle->altered.value_or(m_shape);
    return true;
}

void HandleTool::move(const Pointer& pointer)
{
    if (m_handle && pointer.isDragging && !pointer.holds(Qt::ShiftModifier))
        m_shape = m_handle->draggedTo(pointer.position);
}

void HandleTool::release(const Pointer& /*pointer*/)
{
    m_handle.reset();
    m_editor.updateObjects(tr("Reshape an object"), reshaped());
}

bool HandleTool::cancel()
{
    return std::exchange(m_handle, {}).has_value();
}

void HandleTool::paint(OverlayPainter& painter) const
{
    if (m_handle)
        painter.paintSelected(reshaped());
}

std::optional<Qt::CursorShape> HandleTool::cursorAt(const Pointer& pointer) const
{
    return handleUnder(pointer) ? std::optional(Qt::PointingHandCursor) : std::nullopt;
}

} // namespace headroom::ui
