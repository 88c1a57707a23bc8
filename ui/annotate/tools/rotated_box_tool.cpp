#include "ui/annotate/tools/rotated_box_tool.h"

#include <QtMath>

#include <utility>

namespace headroom::ui {

bool RotatedBoxTool::press(const Pointer& pointer)
{
    if (!cursorAt(pointer))
        return false;
    m_editor.select({});
    m_cursor = pointer.position;
    m_isPlacingOpposite = m_side.size() == 2;
    if (m_side.empty())
        m_side.push_back(m_cursor);
    return true;
}

void RotatedBoxTool::move(const Pointer& pointer)
{
    m_cursor = pointer.position;
}

void RotatedBoxTool::release(const Pointer& pointer)
{
    m_cursor = pointer.position;
    if (m_side.size() == 1 && distanceBetween(m_side.front(), m_cursor) > pointer.reach() / 2) {
        m_side.push_back(m_cursor);
    } else if (m_side.size() == 2 && m_isPlacingOpposite && drawn().height > pointer.reach() / 3) {
        const RotatedBox box = drawn();
        m_side.clear();
        m_editor.addObject(tr("Draw a rotated box"), Shape::of(box));
    }
}

RotatedBox RotatedBoxTool::drawn() const
{
    const double degrees =
        qRadiansToDegrees(std::atan2(m_side[1].y - m_side[0].y, m_side[1].x - m_side[0].x));
    const Transform upright = Transform::rotation(-degrees, m_side[0]);
    const Box box = Box::spanning(m_side[0], {upright(m_side[1]).x, upright(m_cursor).y});
    return {upright.inverted()(box.centre()), box.width, box.height, degrees};
}

bool RotatedBoxTool::cancel()
{
    return !std::exchange(m_side, {}).empty();
}

void RotatedBoxTool::paint(OverlayPainter& painter) const
{
    if (m_side.empty())
        return;
    Polygon path = m_side.size() == 1 ? Polygon{m_cursor, m_side.front()} : drawn().corners();
    path.push_back(path.front());
    painter.paintPath(path);
}

std::optional<Qt::CursorShape> RotatedBoxTool::cursorAt(const Pointer& pointer) const
{
    return isUnfinished() || !pointer.holds(Qt::ControlModifier) ? std::optional(Qt::CrossCursor)
                                                                 : std::nullopt;
}

} // namespace headroom::ui
