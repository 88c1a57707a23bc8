#include "ui/dataset/labelled_picture.h"

#include "engine/core/qt_strings.h"
#include "engine/imaging/image_file.h"
#include "engine/imaging/resize.h"
#include "ui/widgets/theme.h"

#include <QPainter>

namespace headroom::ui {
namespace {

void paintCaption(QPainter& painter, const QRectF& box, const QRectF& frame, const QString& text,
                  const QColor& colour)
{
    QRectF plate(QPointF(), painter.fontMetrics().size(Qt::TextSingleLine, text) + QSize(8, 0));
    plate.moveBottomLeft(box.topLeft() - QPointF(1, 0));
    plate.moveTop(std::max(plate.top(), frame.top()));
    plate.moveRight(std::min(plate.right(), frame.right()));
    painter.fillRect(plate, colour);
    painter.setPen(qGray(colour.rgb()) < 110 ? Qt::white : Qt::black);
    painter.drawText(plate, Qt::AlignCenter, text);
}

} // namespace

QImage loadPicture(const Image& image, int longestSide)
{
    cv::Mat rgb = readImage(image.file);
    if (sizeOf(rgb).longestSide() > longestSide)
        rgb = resized(rgb, fitted(sizeOf(rgb), longestSide));
    return QImage(rgb.data, rgb.cols, rgb.rows, static_cast<qsizetype>(rgb.step),
                  QImage::Format_RGB888)
        .convertToFormat(QImage::Format_RGB32);
}

void paintLabelled(QPainter& painter, const QRectF& area, const QImage& picture, const Image& image,
                   const Dataset& dataset, Captions captions)
{
    const QSizeF source(image.size.width, image.size.height);
    QRectF frame(QPointF(), source.scaled(area.size(), Qt::KeepAspectRatio));
    frame.moveCenter(area.center());
    painter.setRenderHints(QPainter::Antialiasing | QPainter::SmoothPixmapTransform);
    painter.drawImage(frame, picture);

    const double zoom = frame.width() / source.width();
    const Transform toFrame{{zoom, zoom}, {frame.x(), frame.y()}};
    for (const Annotation& annotation : image.annotations) {
        const int label = dataset.labelOf(annotation.classId);
        const Box mapped = toFrame(annotation.box);
        const QRectF box(mapped.x, mapped.y, mapped.width, mapped.height);
        painter.setPen(QPen(colourOfClass(label), captions == Captions::Shown ? 2 : 1.2,
                            annotation.crowd ? Qt::DashLine : Qt::SolidLine));
        painter.drawRect(box);
        if (captions == Captions::Shown)
            paintCaption(painter, box, frame,
                         toQString(dataset.classes[static_cast<std::size_t>(label)].name),
                         colourOfClass(label));
    }
}

} // namespace headroom::ui
