#include "ui/annotate/tools/keypoint_tool.h"

#include "ui/annotate/shape_handles.h"

#include <utility>

namespace headroom::ui {

const std::vector<std::string>& KeypointTool::namesOf(ClassId id) const
{
    return m_editor.dataset().classWithId(id).skeleton.names;
}

std::size_t KeypointTool::nextOf(const Annotation& object) const
{
    const std::vector<Keypoint>& placed = object.shape.keypoints();
    std::size_t next = m_skipping == std::pair(m_editor.image()->id, object.id) ? m_skipped : 0;
    while (next < placed.size() && placed[next].visibility > 0)
        ++next;
    return next;
}

const Annotation* KeypointTool::unfinishedObject() const
{
    const Annotation* object = m_editor.soleSelected();
    return object && nextOf(*object) < namesOf(object->classId).size() ? object : nullptr;
}

bool KeypointTool::press(const Pointer& pointer)
{
    if (!cursorAt(pointer))
        return false;
    m_start = pointer.within(m_editor.image()->size);
    m_pointer = pointer;
    return true;
}

void KeypointTool::move(const Pointer& pointer)
{
    m_pointer = pointer;
}

void KeypointTool::release(const Pointer& pointer)
{
    const Box box =
        Box::spanning(std::exchange(m_start, {}).value(), pointer.within(m_editor.image()->size));
    const bool isDrag = std::min(box.width, box.height) > pointer.reach();
    if (isDrag || !unfinishedObject()) {
        m_skipping = {};
        m_editor.select({});
    }
    if (isDrag)
        m_editor.addObject(tr("Draw a box"), box);
    else
        place(pointer);
}

void KeypointTool::place(const Pointer& pointer)
{
    const Size size = m_editor.image()->size;
    const Point at = pointer.within(size);
    const Annotation* under = m_editor.objectAt(at, 0);
    if (!unfinishedObject() && under && !under->shape.hasKeypoints() &&
        !namesOf(under->classId).empty())
        m_editor.select({under->id});
    const Annotation* begun = unfinishedObject();
    Annotation object =
        begun ? *begun : Annotation{m_editor.classForNewObject(), Box{at.x, at.y, 0, 0}};
    if (namesOf(object.classId).empty()) {
        m_editor.report(tr("This class has no keypoints yet. Name them under Edit > Keypoints, "
                           "above the list of classes."));
        return;
    }
    object.shape = withKeypoint(object.shape, nextOf(object),
                                {at, pointer.holds(Qt::ShiftModifier) ? 1 : 2}, size);
    m_editor.putObject(tr("Place a keypoint"), m_editor.image()->id, object);
}

bool KeypointTool::key(const QKeyEvent& event)
{
    const Annotation* object = unfinishedObject();
    if (!object)
        return false;
    if (event.key() == Qt::Key_Return || event.key() == Qt::Key_Enter) {
        m_editor.select({});
        return true;
    }
    if (event.key() != Qt::Key_Q)
        return false;
    m_skipped = nextOf(*object) + 1;
    m_skipping = {m_editor.image()->id, object->id};
    return true;
}

bool KeypointTool::cancel()
{
    m_skipping = {};
    return std::exchange(m_start, {}).has_value();
}

void KeypointTool::paint(OverlayPainter& painter) const
{
    if (!m_pointer)
        return;
    const std::optional<ClassId> active = m_editor.activeClass();
    if (m_start && m_pointer->isDragging)
        painter.paintDraft(Box::spanning(*m_start, m_pointer->position));
    else if (const Annotation* object = unfinishedObject())
        painter.paintTip(m_pointer->position, toQString(namesOf(object->classId)[nextOf(*object)]));
    else if (active && !namesOf(*active).empty())
        painter.paintTip(m_pointer->position,
                         tr("New object: %1").arg(toQString(namesOf(*active).front())));
}

std::optional<Qt::CursorShape> KeypointTool::cursorAt(const Pointer& pointer) const
{
    return pointer.holds(Qt::ControlModifier) ? std::nullopt : std::optional(Qt::CrossCursor);
}

} // namespace headroom::ui
