#include "ui/annotate/tools/segment_tool.h"

#include "engine/geometry/shape_overlap.h"

#include <utility>

namespace headroom::ui {

void SegmentTool::hover(const std::optional<Pointer>& pointer)
{
    const Image* image = m_editor.image();
    const Annotation* selected = image ? m_editor.soleSelected() : nullptr;
    if (!pointer || !image || pointer->modifiers != Qt::NoModifier ||
        !Box::covering(image->size).contains(pointer->position) ||
        (selected && selected->shape.contains(pointer->position))) {
        ++m_previewsWantedSince;
        m_preview.reset();
        m_assistant.preview(std::nullopt);
        return;
    }
    m_assistant.preview({{{image->file,
                           windowAround(pointer->visible, image->size),
                           {{.inside = {pointer->position}}}},
                          ShapeKind::Bitmap,
                          [this, asked = m_previewsWantedSince](const Shape& shape) {
                              if (asked == m_previewsWantedSince)
                                  m_preview = shape;
                          }}});
}

bool SegmentTool::press(const Pointer& pointer)
{
    hover(std::nullopt);
    m_start = m_end = pointer.within(m_editor.image()->size);
    return true;
}

void SegmentTool::move(const Pointer& pointer)
{
    if (pointer.isDragging)
        m_end = pointer.within(m_editor.image()->size);
}

bool SegmentTool::isDraftCurrent() const
{
    const Annotation* selected = m_editor.soleSelected();
    return m_draft && m_draft->image == m_editor.image()->id &&
           (m_draft->object.id == 0 || (selected && selected->id == m_draft->object.id &&
                                        selected->shape == m_draft->object.shape));
}

std::shared_ptr<SegmentTool::Draft> SegmentTool::draftToRefine() const
{
    if (isDraftCurrent())
        return m_draft;
    const Annotation* selected = m_editor.soleSelected();
    if (!selected || selected->shape.isStuff())
        return nullptr;
    const Image& image = *m_editor.image();
    return std::make_shared<Draft>(image.id, *selected,
                                   windowAround(selected->shape.box, image.size),
                                   Prompt{selected->shape.box});
}

void SegmentTool::release(const Pointer& pointer)
{
    const Point start = std::exchange(m_start, {}).value();
    const Box box = Box::spanning(start, m_end);
    const bool isBox = std::min(box.width, box.height) > pointer.reach() / 2;
    const bool takesAway = pointer.holds(Qt::ControlModifier);
    const bool paintsMap = m_options.paintsLabelMap && m_options.segmentedKind == ShapeKind::Bitmap;
    const bool refines = !isBox && !paintsMap && (takesAway || pointer.holds(Qt::ShiftModifier));
    m_draft = refines ? draftToRefine() : nullptr;
    if (!m_draft && refines && takesAway)
        return;
    if (!m_draft) {
        const ClassId classId = m_editor.classForNewObject();
        m_draft = std::make_shared<Draft>(m_editor.image()->id, Annotation{classId},
                                          windowAround(pointer.visible, m_editor.image()->size));
    }
    if (isBox)
        m_draft->prompt.box = box;
    else
        (refines && takesAway ? m_draft->prompt.outside : m_draft->prompt.inside).push_back(start);

    const auto onAnswer = [this, draft = m_draft, paintsMap, takesAway](const Shape& shape) {
        if (paintsMap)
            m_editor.paintLabelMap(draft->image, *shape.mask().bitmap(),
                                   takesAway ? std::nullopt : std::optional(draft->object.classId));
        else
            receive(*draft, shape);
    };
    m_assistant.ask({{m_editor.image()->file, m_draft->window, {m_draft->prompt}},
                     m_options.segmentedKind,
                     onAnswer});
}

void SegmentTool::receive(Draft& draft, const Shape& shape)
{
    const Image* image = m_editor.dataset().findImage(draft.image);
    if (!image || (draft.object.id != 0 && !image->findObject(draft.object.id)))
        return;
    // A click on what is labelled already picks that, rather than label it twice.
    const auto same = std::ranges::find_if(image->annotations, [&](const Annotation& label) {
        return label.classId == draft.object.classId && overlapOf(label.shape, shape) > 0.8;
    });
    if (draft.object.id == 0 && same != image->annotations.end()) {
        draft.object = *same;
        if (m_editor.image() == image)
            m_editor.select({same->id});
        if (!same->shape.isPlainBox() || shape.isPlainBox() || m_editor.isLocked(*same))
            return;
    }
    const Box box = intersection(shape.box, Box::covering(image->size));
    draft.object.shape = {box, {shape.mask(), draft.object.shape.keypoints(), shape.rotated()}};
    draft.object.id = m_editor.putObject(tr("Segment an object"), draft.image, draft.object);
}

bool SegmentTool::cancel()
{
    hover(std::nullopt);
    m_draft.reset();
    return std::exchange(m_start, {}).has_value();
}

void SegmentTool::paint(OverlayPainter& painter) const
{
    if (m_preview)
        painter.paintPreview(*m_preview);
    if (m_start)
        painter.paintBand(Box::spanning(*m_start, m_end));
    if (isDraftCurrent() && (m_assistant.isBusy() || m_draft->object.id != 0))
        painter.paintPrompt(m_draft->prompt);
}

std::optional<Qt::CursorShape> SegmentTool::cursorAt(const Pointer& /*pointer*/) const
{
    return Qt::CrossCursor;
}

} // namespace headroom::ui
