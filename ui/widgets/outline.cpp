#include "ui/widgets/outline.h"

#include "engine/geometry/polygon.h"
#include "ui/widgets/theme.h"

#include <QPainter>
#include <QPainterPath>

namespace headroom::ui {
namespace {

QColor fillOf(const Outline& outline)
{
    QColor fill = outline.colour;
    fill.setAlpha(outline.shape.isStuff() ? 130 : outline.style == Qt::DashLine ? 40 : 70);
    return fill;
}

/// Which of the screen's pixels in a frame a bitmap covers.
class Coverage {
public:
    /// `toFrame` must keep the bitmap's columns upright.
    Coverage(const RunLengths& bitmap, const QTransform& toFrame, QSize frame)
        : m_height(frame.height()),
          m_cells(static_cast<std::size_t>(frame.width()) * static_cast<std::size_t>(m_height))
    {
        const auto across = [&, scale = toFrame.m11(), shift = toFrame.dx()](std::int64_t x) {
            return std::clamp(qRound(static_cast<double>(x) * scale + shift), 0, frame.width());
        };
        const auto down = [this, scale = toFrame.m22(), shift = toFrame.dy()](std::int64_t y) {
            return std::clamp(qRound(static_cast<double>(y) * scale + shift), 0, m_height);
        };
        bitmap.forEachStretch([&](auto column, auto top, auto end) {
            const auto [left, right] = std::minmax({across(column), across(column + 1)});
            const auto [first, last] = std::minmax({down(top), down(end)});
            for (int x = left; x < right; ++x)
                std::fill_n(m_cells.begin() + placeOf(x, first), last - first, 1);
        });
    }

    bool at(int x, int y) const { return m_cells[static_cast<std::size_t>(placeOf(x, y))] != 0; }

private:
    std::ptrdiff_t placeOf(int x, int y) const { return std::ptrdiff_t{x} * m_height + y; }

    int m_height;
    std::vector<uchar> m_cells;
};

/// With an edge of the pen's width and style. One picture is many times quicker to draw than a
/// rectangle for each run.
void paintUprightBitmap(QPainter& painter, const QTransform& toScreen, const Outline& outline,
                        const QRectF& visible)
{
    const double ratio = painter.device()->devicePixelRatio();
    const QTransform toDevice = QTransform::fromScale(ratio, ratio);
    const QRect frame = toDevice.mapRect(visible).toAlignedRect();
    const int edge = qRound(painter.pen().widthF() * ratio);
    const QRect padded = frame.adjusted(-edge, -edge, edge, edge);
    const Coverage covers(*outline.shape.mask().bitmap(),
                          toScreen * toDevice * QTransform::fromTranslate(-padded.x(), -padded.y()),
                          padded.size());

    const QRgb fill = qPremultiply(fillOf(outline).rgba());
    const QRgb line = outline.shape.isStuff() ? fill : outline.colour.rgb();
    const int gaps = outline.style == Qt::SolidLine ? 0 : 4;
    QImage layer(frame.size(), QImage::Format_ARGB32_Premultiplied);
    for (int y = edge; y < edge + frame.height(); ++y) {
        auto* pixel = reinterpret_cast<QRgb*>(layer.scanLine(y - edge));
        for (int x = edge; x < edge + frame.width(); ++x, ++pixel) {
            if (!covers.at(x, y)) {
                *pixel = 0;
                continue;
            }
            const bool isInner = covers.at(x - edge, y) && covers.at(x + edge, y) &&
                                 covers.at(x, y - edge) && covers.at(x, y + edge);
            *pixel = isInner || ((x ^ y) & gaps) != 0 ? fill : line;
        }
    }
    layer.setDevicePixelRatio(ratio);
    painter.drawImage(QPointF(frame.topLeft()) / ratio, layer);
}

void paintMask(QPainter& painter, const QTransform& view, const Outline& outline,
               const QRectF& bounds)
{
    const Mask& mask = outline.shape.mask();
    for (const Polygon& polygon : mask.polygons()) {
        QPainterPath path;
        for (const Polygon& ring : ringsOf(polygon)) {
            path.addPolygon(view.map(toPolygon(ring)));
            path.closeSubpath();
        }
        painter.setBrush(fillOf(outline));
        painter.drawPath(path);
    }
    if (!mask.bitmap())
        return;
    const auto [scale, shift, shear] = mask.placement();
    const QTransform toScreen =
        QTransform(scale.x, shear.y, shear.x, scale.y, shift.x, shift.y) * view;
    if (shear == Point()) {
        paintUprightBitmap(painter, toScreen, outline,
                           view.mapRect(toRect(outline.shape.box)) & bounds);
        return;
    }
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing, false); // It would leave seams between columns.
    painter.setTransform(toScreen, /*combine=*/true);
    mask.bitmap()->forEachStretch([&, fill = fillOf(outline)](auto column, auto top, auto end) {
        painter.fillRect(toRect(boxOfStretch(column, top, end)), fill);
    });
    painter.restore();
}

/// With the painter's pen. A hidden keypoint is a ring.
void paintParts(QPainter& painter, const QTransform& view, const Outline& outline,
                const QRectF& bounds)
{
    const Shape& shape = outline.shape;
    const QPainter::RenderHints hints = painter.renderHints();
    const double radius = 2 + painter.pen().widthF();
    painter.setRenderHint(QPainter::Antialiasing, radius > 3);
    if (shape.rotated() || shape.mask().empty())
        painter.drawPolygon(view.map(
            toPolygon(shape.rotated() ? shape.rectangle().corners() : shape.box.corners())));
    paintMask(painter, view, outline, bounds);
    for (const auto& [from, to] : bonesOf(shape, outline.edges))
        painter.drawLine(view.map(toQPoint(from)), view.map(toQPoint(to)));
    for (int index = 0; const Keypoint& keypoint : shape.keypoints()) {
        const QColor colour = colourOfLabel(index++);
        const bool isHidden = keypoint.visibility == 1;
        painter.setPen(isHidden ? QPen(colour, 2) : QPen(Qt::black));
        painter.setBrush(isHidden ? QBrush() : colour);
        if (keypoint.visibility > 0)
            painter.drawEllipse(view.map(toQPoint(keypoint.position)), radius, radius);
    }
    painter.setRenderHint(QPainter::Antialiasing, hints.testFlag(QPainter::Antialiasing));
}

} // namespace

QPolygonF toPolygon(const Polygon& points)
{
    QPolygonF polygon;
    std::ranges::transform(points, std::back_inserter(polygon), toQPoint);
    return polygon;
}

void paintOutline(QPainter& painter, const QTransform& view, const Outline& outline,
                  const QRectF& bounds, int width)
{
    const QRectF box = view.mapRect(toRect(outline.shape.box));
    if (!box.intersects(bounds))
        return;
    painter.setBrush(Qt::NoBrush);
    painter.setPen(QPen(outline.colour, width, outline.style, Qt::FlatCap, Qt::MiterJoin));
    if (outline.shape.isPlainBox())
        painter.drawRect(box);
    else
        paintParts(painter, view, outline, bounds);

    if (outline.caption.isEmpty())
        return;

    QRectF plate(QPointF(),
                 painter.fontMetrics().size(Qt::TextSingleLine, outline.caption) + QSize(8, 0));
    plate.moveBottomLeft(box.topLeft() - QPointF(1, 0));
    if (outline.shape.isStuff()) {
        const auto [x, y] = outline.shape.mask().middle();
        plate.moveCenter(view.map(QPointF(x, y)));
    }
    plate.moveTop(std::max(plate.top(), bounds.top()));
    plate.moveLeft(std::max(std::min(plate.left(), bounds.right() - plate.width()), bounds.left()));
    painter.fillRect(plate, outline.colour);
    painter.setPen(qGray(outline.colour.rgb()) < 120 ? Qt::white : Qt::black);
    painter.drawText(plate, Qt::AlignCenter, outline.caption);
}

} // namespace headroom::ui
