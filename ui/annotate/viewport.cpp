#include "ui/annotate/viewport.h"

#include "ui/widgets/picture.h"

#include <QPainter>

namespace headroom::ui {
namespace {

void applyTone(QImage& image, double brightness, double contrast)
{
    // Brightness as a gamma, which lifts shadows without burning out the rest.
    std::array<uchar, 256> table{};
    for (int level = 0; uchar& entry : table) {
        const double lit = std::pow(level++ / 255.0, std::pow(4, -brightness));
        entry = static_cast<uchar>(
            std::lround(255 * std::clamp(0.5 + (lit - 0.5) * std::pow(4, contrast), 0.0, 1.0)));
    }
    for (QRgb& pixel : std::span(reinterpret_cast<QRgb*>(image.bits()),
                                 static_cast<std::size_t>(image.sizeInBytes()) / sizeof(QRgb)))
        pixel = qRgb(table[qRed(pixel)], table[qGreen(pixel)], table[qBlue(pixel)]);
}

} // namespace

void Viewport::setImage(const QImage& picture, Size size)
{
    m_picture = picture;
    m_shrunk = {};
    m_backdrop = {};
    if (std::exchange(m_size, size) != size)
        fit();
}

void Viewport::setArea(QSize area, double pixelRatio)
{
    if (area == m_area && pixelRatio == m_pixelRatio)
        return;
    m_area = area;
    m_pixelRatio = pixelRatio;
    m_backdrop = {};
    if (m_fits)
        fit();
}

void Viewport::setTone(double brightness, double contrast)
{
    m_brightness = brightness;
    m_contrast = contrast;
    m_backdrop = {};
}

QTransform Viewport::fitted() const
{
    return fitting(toRect(Box::covering(m_size)),
                   QRectF(QPointF(), m_area.expandedTo({32, 32})).adjusted(8, 8, -8, -8));
}

void Viewport::fit()
{
    setTransform(fitted());
    m_fits = true;
}

void Viewport::zoomAt(QPointF anchor, double factor)
{
    factor = std::max(std::min(zoom() * factor, 64.0), fitted().m11() / 2) / zoom();
    setTransform(m_transform * QTransform(factor, 0, 0, factor, anchor.x() * (1 - factor),
                                          anchor.y() * (1 - factor)));
}

void Viewport::pan(QPointF by)
{
    // Some of the image always stays in view.
    const QRectF frame = m_transform.mapRect(toRect(Box::covering(m_size)));
    const auto within = [](double shift, double low, double high, int length) {
        return std::max(std::min(shift, length - 40 - low), 40 - high);
    };
    setTransform(m_transform * QTransform::fromTranslate(
                                   within(by.x(), frame.left(), frame.right(), m_area.width()),
                                   within(by.y(), frame.top(), frame.bottom(), m_area.height())));
}

void Viewport::focusOn(const Box& box)
{
    fit();
    const double side = std::max(box.width, box.height) * zoom();
    // A third of the area leaves enough around it to judge it by.
    const double wanted = std::max(100.0, std::min(m_area.width(), m_area.height()) / 3.0);
    if (side >= wanted)
        return;
    zoomAt({}, std::min(wanted / side, 16 / zoom()));
    centreOn(box.centre());
}

void Viewport::centreOn(Point point)
{
    pan(QRectF(QPointF(), m_area).center() - m_transform.map(toQPoint(point)));
}

Box Viewport::visible() const
{
    return intersection(
        Box::spanning(toImage({}), toImage(QPointF(m_area.width(), m_area.height()))),
        Box::covering(m_size));
}

void Viewport::setTransform(const QTransform& transform)
{
    m_transform = transform;
    m_fits = false;
    m_backdrop = {};
}

Point Viewport::toImage(QPointF position) const
{
    const QPointF point = m_transform.inverted().map(position);
    return {point.x(), point.y()};
}

const QImage& Viewport::source()
{
    // Shrinking a large picture anew at each step of a pan would take longer than a frame.
    const Size whole = scaled(m_size, zoom() * m_pixelRatio);
    const double areaPixels = m_area.width() * m_area.height() * m_pixelRatio * m_pixelRatio;
    if (whole.width >= m_picture.width() || static_cast<double>(whole.pixels()) > 6 * areaPixels)
        return m_picture;
    if (m_shrunk.size() != QSize(whole.width, whole.height))
        m_shrunk = m_picture.scaled(whole.width, whole.height, Qt::IgnoreAspectRatio,
                                    Qt::SmoothTransformation);
    return m_shrunk;
}

QImage Viewport::visiblePart(QRectF& target)
{
    const QImage& picture = source();
    const QTransform toArea =
        QTransform::fromScale(static_cast<double>(m_size.width) / picture.width(),
                              static_cast<double>(m_size.height) / picture.height()) *
        m_transform;
    const QRect part =
        toArea.inverted().mapRect(QRectF(QPointF(), m_area)).toAlignedRect() & picture.rect();
    target = toArea.mapRect(QRectF(part));
    if (part.isEmpty())
        return {};
    const QImage view(picture.constScanLine(part.top()) + part.left() * sizeof(QRgb), part.width(),
                      part.height(), picture.bytesPerLine(), picture.format());
    // The painter's own shrinking skips pixels, which would hide small objects.
    const QSize onScreen = (target.size() * m_pixelRatio).toSize().expandedTo({1, 1});
    QImage result = onScreen.width() + 1 < part.width()
                        ? view.scaled(onScreen, Qt::IgnoreAspectRatio, Qt::SmoothTransformation)
                        : view.copy();
    if (m_brightness != 0 || m_contrast != 0)
        applyTone(result, m_brightness, m_contrast);
    return result;
}

const QImage& Viewport::backdrop()
{
    if (!m_backdrop.isNull())
        return m_backdrop;
    m_backdrop = QImage(m_area * m_pixelRatio, QImage::Format_RGB32);
    m_backdrop.setDevicePixelRatio(m_pixelRatio);
    m_backdrop.fill(ground);
    if (!m_picture.isNull()) {
        QRectF target;
        const QImage part = visiblePart(target);
        QPainter painter(&m_backdrop);
        // It has been shrunk already, and beyond a zoom of 6 the pixels are to be seen.
        painter.setRenderHint(QPainter::SmoothPixmapTransform,
                              zoom() < 6 && target.width() * m_pixelRatio > part.width() + 2);
        painter.drawImage(target, part);
    }
    return m_backdrop;
}

} // namespace headroom::ui
