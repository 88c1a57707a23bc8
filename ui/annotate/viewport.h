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
    void centreOn(Point point);

    /// From the image's pixels to the area's.
    const QTransform& transform() const { return m_transform; }
    double zoom() const { return m_transform.m11(); }
    Point toImage(QPointF position) const;
    /// The part of the image that is in view.
    Box visible() const;
    const QImage& picture() const { return m_picture; }
    Size imageSize() const { return m_size; }

    /// The whole area, drawn only when something above has changed.
    const QImage& backdrop();

private:
    QTransform fitted() const;
    void setTransform(const QTransform& transform);
    /// The picture, or a copy that is already as small as it appears.
    const QImage& source();
    QImage visiblePart(QRectF& target);

    QImage m_picture; ///< It may be smaller than the image.
    QImage m_shrunk;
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
