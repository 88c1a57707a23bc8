#include "ui/annotate/overlay_painter.h"

#include "ui/annotate/shape_handles.h"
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
        if (!m_editor.selection().contains(object.id) && !m_editor.isHidden(object))
            paint(outlineOf(object, captioned), boxes.size() > mostThickLines ? 1 : 2);
    }
    for (std::size_t index = suggestions; index-- > 0;) {
        const Suggestion& suggestion = m_image.suggestions[index];
        const bool isNext = index == m_editor.suggestion();
        Outline outline = outlineOf({suggestion.classId, suggestion.shape}, captioned || isNext);
        if (!outline.caption.isEmpty())
            outline.caption += QString("? %L1").arg(suggestion.score, 0, 'f', 2);
        outline.style = Qt::DashLine;
        paint(outline, isNext ? 4 : suggestions > mostThickLines ? 1 : 2);
    }
}

void OverlayPainter::paintSelected(const std::vector<Annotation>& objects)
{
    const bool few = objects.size() <= mostCaptions;
    for (const Annotation& object : objects) {
        Outline outline = outlineOf(object, few);
        if (object.trackId && few)
            outline.caption += QString(" #%1").arg(*object.trackId);
        if (object.shape.kind() == ShapeKind::Box)
            m_painter.fillRect(m_view.mapRect(toRect(object.shape.box)), QColor(255, 255, 255, 35));
        else if (!object.shape.rotated())
            paintBand(object.shape.box);
        paint(outline, few ? 2 : 1);
        if (few && !m_editor.isLocked(object))
            paintHandles(placesOfHandles(object.shape, 6 / m_view.m11()));
    }
}

QColor OverlayPainter::activeColour() const
{
    const std::optional<ClassId> id = m_editor.activeClass();
    return id ? colourOf(m_editor.dataset().classWithId(*id)) : colourOfLabel(0);
}

void OverlayPainter::paintPath(const Polygon& path)
{
    m_painter.setRenderHint(QPainter::Antialiasing);
    m_painter.setPen(QPen(activeColour(), 2));
    m_painter.drawPolyline(m_view.map(toPolygon(path)));
    m_painter.setRenderHint(QPainter::Antialiasing, false);
}

void OverlayPainter::paintHandles(const Polygon& places)
{
    m_painter.setPen(Qt::black);
    m_painter.setBrush(Qt::white);
    for (const QPointF place : m_view.map(toPolygon(places)))
        m_painter.drawRect(QRectF(place - QPointF(3, 3), QSizeF(6, 6)));
}

void OverlayPainter::paintStroke(StrokeLayer& layer, const Polygon& path, double diameter,
                                 bool erases)
{
    const double ratio = m_painter.device()->devicePixelRatio();
    if (layer.view != m_view || layer.image.size() != m_area.size() * ratio) {
        layer = {QImage(m_area.size() * ratio, QImage::Format_ARGB32_Premultiplied), m_view};
        layer.image.setDevicePixelRatio(ratio);
        layer.image.fill(Qt::transparent);
    }
    {
        QPainter painter(&layer.image);
        painter.setPen(QPen(erases ? Qt::black : activeColour(), diameter * m_view.m11(),
                            Qt::SolidLine, Qt::RoundCap));
        for (; layer.points < path.size(); ++layer.points) {
            const QPointF to = m_view.map(toQPoint(path[layer.points]));
            if (layer.points == 0)
                painter.drawPoint(to);
            else
                painter.drawLine(m_view.map(toQPoint(path[layer.points - 1])), to);
        }
    }
    m_painter.setOpacity(0.5);
    m_painter.drawImage(0, 0, layer.image);
    m_painter.setOpacity(1);
}

void OverlayPainter::paintBrush(Point centre, int size)
{
    m_painter.setRenderHint(QPainter::Antialiasing);
    m_painter.setBrush(Qt::NoBrush);
    for (const QPen& pen : {QPen(QColor(0, 0, 0, 150), 3), QPen(Qt::white, 1)}) {
        m_painter.setPen(pen);
        m_painter.drawEllipse(m_view.map(toQPoint(centre)), size / 2.0, size / 2.0);
    }
    m_painter.setRenderHint(QPainter::Antialiasing, false);
}

void OverlayPainter::paintPreview(const Shape& shape)
{
    paint({shape, Qt::white}, 1);
}

void OverlayPainter::paintPrompt(const Prompt& prompt)
{
    m_painter.setRenderHint(QPainter::Antialiasing);
    m_painter.setPen(Qt::white);
    for (const auto& [points, colour] : {std::pair(&prompt.inside, QColor(0x009E73)),
                                         std::pair(&prompt.outside, QColor(0xD55E00))}) {
        m_painter.setBrush(colour);
        for (const QPointF place : m_view.map(toPolygon(*points)))
            m_painter.drawEllipse(place, 4, 4);
    }
    m_painter.setRenderHint(QPainter::Antialiasing, false);
}

void OverlayPainter::paintTip(Point place, const QString& text)
{
    QRectF plate(m_view.map(toQPoint(place)) + QPointF(14, 14),
                 m_painter.fontMetrics().size(Qt::TextSingleLine, text) + QSize(10, 4));
    plate.moveRight(std::min<double>(plate.right(), m_area.right()));
    plate.moveBottom(std::min<double>(plate.bottom(), m_area.bottom()));
    m_painter.fillRect(plate, QColor(0, 0, 0, 190));
    m_painter.setPen(Qt::white);
    m_painter.drawText(plate, Qt::AlignCenter, text);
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
