#include "ui/annotate/overlay_painter.h"

#include "ui/widgets/theme.h"

namespace headroom::ui {
namespace {

constexpr std::size_t mostCaptions = 30;
constexpr std::size_t mostThickLines = 300;

} // namespace

OverlayPainter::OverlayPainter(QPaintDevice* device, const QRect& area, const ImageEditor& editor,
                               const QTransform& view)
    : m_painter(device), m_area(area), m_editor(editor), m_image(*editor.image()), m_view(view)
{
}

Outline OverlayPainter::outlineOf(const Annotation& annotation, bool captioned) const
{
    const ObjectClass& objectClass = m_editor.dataset().classWithId(annotation.classId);
    return {annotation.shape, colourOf(objectClass),
            captioned ? toQString(objectClass.name) : QString(),
            annotation.crowd ? Qt::DotLine : Qt::SolidLine, objectClass.skeleton.edges};
}

void OverlayPainter::paintResting()
{
    const std::vector<Annotation>& boxes = m_image.annotations;
    const std::size_t suggestions = m_editor.shownSuggestions();
    const bool captioned =
        boxes.size() + suggestions <= mostCaptions && m_editor.dataset().classes.size() > 1;
    for (const Box& region : m_image.ignored)
        paint({region, Qt::gray, ImageEditor::tr("ignored: object not imported"), Qt::DotLine}, 2);
    for (const Annotation& object : boxes) {
        if (!m_editor.selection().contains(object.id))
            paint(outlineOf(object, captioned), boxes.size() > mostThickLines ? 1 : 2);
    }
    for (std::size_t index = suggestions; index-- > 0;) {
        const Suggestion& suggestion = m_image.suggestions[index];
        const bool isNext = index == m_editor.suggestion();
        Outline outline = outlineOf({suggestion.classId, suggestion.shape}, captioned || isNext);
        if (!outline.caption.isEmpty())
            outline.caption += QString("? %L1").arg(suggestion.score, 0, 'f', 2);
        outline.style = Qt::DashLine;
        paint(outline, isNext ? 4 : 2);
    }
}

void OverlayPainter::paintSelected(const std::vector<Annotation>& objects)
{
    const bool few = objects.size() <= mostCaptions;
    for (const Annotation& object : objects) {
        const Outline outline = outlineOf(object, few);
        const QRectF box = m_view.mapRect(toRect(object.shape.box));
        m_painter.fillRect(box, QColor(255, 255, 255, 45));
        paint(outline, few ? 2 : 1);
        if (!few)
            continue;
        m_painter.setPen(Qt::black);
        m_painter.setBrush(Qt::white);
        for (const QPointF corner :
             {box.topLeft(), box.topRight(), box.bottomLeft(), box.bottomRight()})
            m_painter.drawRect(QRectF(corner - QPointF(3, 3), QSizeF(6, 6)));
    }
}

void OverlayPainter::paintDraft(const Shape& shape)
{
    if (const std::optional<ClassId> objectClass = m_editor.activeClass())
        paint(outlineOf({*objectClass, shape}, false), 2);
    else
        paintBand(shape.box);
}

void OverlayPainter::paintBand(const Box& box)
{
    paint({box, Qt::white, {}, Qt::DashLine}, 1);
}

void OverlayPainter::paintHighlight(const Box& box)
{
    paint({box, Qt::white, {}, Qt::DashLine}, 3);
}

void OverlayPainter::paintCrosshair(QPointF position)
{
    // Dashes on a dark line show on any ground.
    for (const QPen& pen : {QPen(QColor(0, 0, 0, 150), 0), QPen(Qt::white, 0, Qt::DashLine)}) {
        m_painter.setPen(pen);
        m_painter.drawLine(QLineF(0, position.y(), m_area.width(), position.y()));
        m_painter.drawLine(QLineF(position.x(), 0, position.x(), m_area.height()));
    }
}

} // namespace headroom::ui
