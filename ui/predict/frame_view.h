#pragma once

#include "ui/annotate/viewport.h"
#include "ui/widgets/outline.h"

#include <QWidget>

namespace headroom::ui {

/// A picture with outlines on it. The wheel zooms, dragging pans, and a double click fits it.
class FrameView : public QWidget {
public:
    explicit FrameView(QWidget* parent = nullptr);

    /// `picture` may be smaller than `size`, in whose pixels the outlines are.
    void setFrame(const QImage& picture, Size size, std::vector<Outline> outlines);
    /// In place of a picture.
    void setHint(const QString& hint);
    const std::vector<Outline>& outlines() const { return m_outlines; }

protected:
    void paintEvent(QPaintEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;

private:
    Viewport m_viewport;
    std::vector<Outline> m_outlines;
    QString m_hint;
    QPointF m_grip;
};

} // namespace headroom::ui
