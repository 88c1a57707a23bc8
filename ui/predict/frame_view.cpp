#include "ui/predict/frame_view.h"

#include <QMouseEvent>
#include <QPainter>

namespace headroom::ui {

FrameView::FrameView(QWidget* parent) : QWidget(parent)
{
    setObjectName("frame");
    setMinimumSize(320, 240);
    setFocusPolicy(Qt::StrongFocus);
    setAttribute(Qt::WA_OpaquePaintEvent);
}

void FrameView::setFrame(const QImage& picture, Size size, std::vector<Outline> outlines)
{
    m_viewport.setImage(picture, size);
    m_outlines = std::move(outlines);
    m_hint.clear();
    update();
}

void FrameView::setHint(const QString& hint)
{
    setFrame({}, {1, 1}, {});
    m_hint = hint;
}

void FrameView::paintEvent(QPaintEvent* /*event*/)
{
    m_viewport.setArea(size(), devicePixelRatio());
    QPainter painter(this);
    painter.drawImage(0, 0, m_viewport.backdrop());
    for (const Outline& outline : m_outlines)
        paintOutline(painter, m_viewport.transform(), outline, rect());
    painter.setPen(Qt::lightGray);
    painter.drawText(rect().adjusted(24, 0, -24, 0), Qt::AlignCenter | Qt::TextWordWrap, m_hint);
}

void FrameView::wheelEvent(QWheelEvent* event)
{
    m_viewport.zoomAt(event->position(), std::pow(1.25, event->angleDelta().y() / 120.0));
    update();
}

void FrameView::mousePressEvent(QMouseEvent* event)
{
    m_grip = event->position();
}

void FrameView::mouseMoveEvent(QMouseEvent* event)
{
    m_viewport.pan(event->position() - std::exchange(m_grip, event->position()));
    update();
}

void FrameView::mouseDoubleClickEvent(QMouseEvent* /*event*/)
{
    m_viewport.fit();
    update();
}

} // namespace headroom::ui
