#include "ui/annotate/minimap.h"

#include "ui/annotate/canvas.h"
#include "ui/widgets/theme.h"

#include <QMouseEvent>

namespace headroom::ui {

Minimap::Minimap(Canvas& canvas) : QWidget(&canvas), m_canvas(canvas)
{
    setObjectName("minimap");
    setCursor(Qt::PointingHandCursor);
    setAttribute(Qt::WA_NoMousePropagation);
    hide();
    connect(&canvas, &Canvas::viewChanged, this, &Minimap::follow);
}

void Minimap::follow()
{
    const Viewport& view = m_canvas.viewport();
    const auto [width, height] = fitted(view.imageSize(), 140);
    setGeometry(m_canvas.width() - width - 8, m_canvas.height() - height - 8, width, height);
    setVisible(m_canvas.hasPicture() &&
               view.visible().area() < 0.7 * static_cast<double>(view.imageSize().pixels()));
    update();
}

QTransform Minimap::toMap() const
{
    return fitting(toRect(Box::covering(m_canvas.viewport().imageSize())), rect());
}

void Minimap::paintEvent(QPaintEvent* /*event*/)
{
    const QImage& picture = m_canvas.viewport().picture();
    if (std::exchange(m_pictureKey, picture.cacheKey()) != picture.cacheKey())
        m_thumbnail = picture.scaled(size() * devicePixelRatio(), Qt::IgnoreAspectRatio,
                                     Qt::SmoothTransformation);
    QPainter painter(this);
    painter.drawImage(rect(), m_thumbnail);
    painter.setPen(Qt::white);
    painter.drawRect(rect().adjusted(0, 0, -1, -1));
    painter.setPen(QPen(accentColour(), 2));
    painter.drawRect(toMap().mapRect(toRect(m_canvas.viewport().visible())));
}

void Minimap::mouseMoveEvent(QMouseEvent* event)
{
    const QPointF place = toMap().inverted().map(event->position());
    m_canvas.changeView([place](Viewport& view) { view.centreOn({place.x(), place.y()}); });
}

} // namespace headroom::ui
