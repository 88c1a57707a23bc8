#include "ui/annotate/tools/box_tool.h"

#include <utility>

namespace headroom::ui {

bool BoxTool::press(const Pointer& pointer)
{
    m_editor.select({});
    m_start = m_end = pointer.position;
    return true;
}

void BoxTool::move(const Pointer& pointer)
{
    if (pointer.isDragging)
        m_end = pointer.position;
}

void BoxTool::release(const Pointer& pointer)
{
    constexpr double leastSideOnScreen = 4;
    const Box box = drawn();
    const Point start = *std::exchange(m_start, {});
    if (std::min(box.width, box.height) * pointer.zoom >= leastSideOnScreen)
        m_editor.addObject(ImageEditor::tr("Draw a box"), box);
    else
        m_editor.chooseAt(start, pointer.reach() / 2);
}

bool BoxTool::cancel()
{
    return std::exchange(m_start, {}).has_value();
}

void BoxTool::paint(OverlayPainter& painter) const
{
    if (m_start)
        painter.paintDraft(drawn());
}

std::optional<Qt::CursorShape> BoxTool::cursorAt(const Pointer& /*pointer*/) const
{
    return Qt::CrossCursor;
}

Box BoxTool::drawn() const
{
    return intersection(Box::spanning(*m_start, m_end), Box::covering(m_editor.image()->size));
}

} // namespace headroom::ui
