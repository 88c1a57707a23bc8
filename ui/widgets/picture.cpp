#include "ui/widgets/picture.h"

#include "engine/core/error.h"
#include "engine/imaging/image_file.h"
#include "engine/imaging/resize.h"
#include "ui/widgets/theme.h"

#include <QPainter>
#include <QPainterPath>

namespace headroom::ui {
namespace {

QPolygonF toPolygon(const Polygon& points)
{
    QPolygonF polygon;
    for (const auto& [x, y] : points)
        polygon << QPointF(x, y);
    return polygon;
}

void paintMask(QPainter& painter, const QTransform& view, const Mask& mask, QColor colour)
{
    colour.setAlpha(mask.isStuff() ? 130 : 90);
    for (const Polygon& polygon : mask.polygons()) {
        QPainterPath path;
        path.addPolygon(view.map(toPolygon(polygon)));
        painter.fillPath(path, colour);
    }
    if (!mask.bitmap())
        return;
    const auto [scale, shift, shear] = mask.placement();
    const QTransform toScreen =
        QTransform(scale.x, shear.y, shear.x, scale.y, shift.x, shift.y) * view;
    painter.save();
    // Smooth edges would leave seams between the columns, and so would rounding each one's width.
    painter.setRenderHint(QPainter::Antialiasing, false);
    const bool isUpright = mask.placement().keepsBoxesUpright();
    if (!isUpright)
        painter.setTransform(toScreen, /*combine=*/true);
    mask.bitmap()->forEachStretch([&](auto column, auto top, auto end) {
        const QRectF stretch = toRect(boxOfStretch(column, top, end));
        const auto snapped = [&toScreen](QPointF corner) {
            return QPointF(toScreen.map(corner).toPoint());
        };
        painter.fillRect(
            isUpright
                ? QRectF(snapped(stretch.topLeft()), snapped(stretch.bottomRight())).normalized()
                : stretch,
            colour);
    });
    painter.restore();
}

/// With the painter's pen.
void paintParts(QPainter& painter, const QTransform& view, const Outline& outline)
{
    const Shape& shape = outline.shape;
    const auto onScreen = [&view](Point point) { return view.map(QPointF(point.x, point.y)); };
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    paintMask(painter, view, shape.mask(), outline.colour);
    if (!shape.isStuff())
        painter.drawPolygon(view.map(
            toPolygon(shape.rotated() ? shape.rectangle().corners() : shape.box.corners())));
    for (const auto& [from, to] : bonesOf(shape, outline.edges))
        painter.drawLine(onScreen(from), onScreen(to));
    const double radius = 2 + painter.pen().widthF();
    painter.setPen(Qt::black);
    for (int index = 0; const Keypoint& keypoint : shape.keypoints()) {
        painter.setBrush(colourOfLabel(index++));
        if (keypoint.visibility > 0)
            painter.drawEllipse(onScreen(keypoint.position), radius, radius);
    }
    painter.restore();
}

} // namespace

QImage toPicture(const cv::Mat& rgb)
{
    return QImage(rgb.data, rgb.cols, rgb.rows, static_cast<qsizetype>(rgb.step),
                  QImage::Format_RGB888)
        .convertToFormat(QImage::Format_RGB32);
}

QString pictureKey(const Path& file, const PixelMapping& mapping)
{
    return QString::fromStdString(toUtf8(file) +
                                  (mapping.levels ? mapping.levels->describe() : "") +
                                  (mapping.bands ? describe(*mapping.bands) : ""));
}

QImage loadPicture(const Path& file, const PixelMapping& mapping, int longestSide,
                   const std::optional<Box>& part)
{
    cv::Mat rgb = readImage(file, mapping);
    if (part) {
        const cv::Rect window = cv::Rect(cv::Rect2d(part->x, part->y, part->width, part->height)) &
                                cv::Rect({}, rgb.size());
        if (window.empty())
            throw badInput("this image has changed size", file);
        rgb = rgb(window);
    }
    return toPicture(sizeOf(rgb).longestSide() > longestSide
                         ? resized(rgb, fitted(sizeOf(rgb), longestSide))
                         : rgb);
}

QTransform fitting(const QRectF& source, const QRectF& area)
{
    const double zoom = std::min(area.width() / source.width(), area.height() / source.height());
    const QPointF shift = area.center() - source.center() * zoom;
    return {zoom, 0, 0, zoom, shift.x(), shift.y()};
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
        paintParts(painter, view, outline);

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
