#pragma once

#include "engine/geometry/box.h"

#include <QImage>
#include <QTransform>

namespace headroom::ui {

/// How an image is seen in an area: its zoom, its place and its tone.
class Viewport {
public:
    static constexpr QColor ground{0x1C, 0x1E, 0x22};

    /// The zoom and place stay for an image of the same size.
    void setImage(const QImage& picture, Size size);
    void setArea(QSize area, double pixelRatio);
    /// Each runs from -1 to 1, and 0 changes nothing.
    void setTone(double brightness, double contrast);

    void fit();
    void zoomAt(QPointF anchor, double factor);
    void pan(QPointF by);
    /// Centres on it, and zooms in if it would be hard to see.
    void focusOn(const Box& box);

    /// From the image's pixels to the area's.
    const QTransform& transform() const { return m_transform; }
    double zoom() const { return m_transform.m11(); }
    Point toImage(QPointF position) const;

    /// The whole area, drawn only when something above has changed.
    const QImage& backdrop();

private:
    QTransform fitted() const;
    void setTransform(const QTransform& transform);
    QImage visiblePart(QRectF& target) const;

    QImage m_picture; ///< It may be smaller than the image.
    Size m_size{1, 1};
    QSize m_area{1, 1};
    double m_pixelRatio = 1;
    double m_brightness = 0;
    double m_contrast = 0;
    bool m_fits = true;
    QTransform m_transform;
    QImage m_backdrop;
};

} // namespace headroom::ui
