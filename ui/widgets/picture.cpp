#include "ui/widgets/picture.h"

#include "engine/core/error.h"
#include "engine/imaging/image_file.h"
#include "engine/imaging/resize.h"

namespace headroom::ui {

QImage toPicture(const cv::Mat& rgb)
{
    return QImage(rgb.data, rgb.cols, rgb.rows, static_cast<qsizetype>(rgb.step),
                  QImage::Format_RGB888)
        .convertToFormat(QImage::Format_RGB32);
}

QString pictureKey(const Path& file, const PixelMapping& mapping)
{
    return QString::fromStdString(toUtf8(file) + mapping.key());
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

} // namespace headroom::ui
