#pragma once

#include <QWidget>

namespace headroom::ui {

class Canvas;

/// The whole image with a frame around what is in view, in a corner of a canvas that is zoomed in.
/// Pressing on it pans there.
class Minimap : public QWidget {
public:
    explicit Minimap(Canvas& canvas);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override { mouseMoveEvent(event); }
    void mouseMoveEvent(QMouseEvent* event) override;

private:
    void follow();
    QTransform toMap() const;

    Canvas& m_canvas;
    QImage m_thumbnail;
    qint64 m_pictureKey = 0;
};

} // namespace headroom::ui
