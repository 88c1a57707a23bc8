#pragma once

#include "engine/dataset/skeleton.h"

#include <QColor>
#include <QPolygonF>
#include <QTransform>

class QPainter;

// Drawing shapes.
namespace headroom::ui {

inline QRectF toRect(const Box& box)
{
    return {box.x, box.y, box.width, box.height};
}

inline QPointF toQPoint(Point point)
{
    return {point.x, point.y};
}

QPolygonF toPolygon(const Polygon& points);

/// A shape as it is drawn.
struct Outline {
    Shape shape;
    QColor colour;
    QString caption;
    Qt::PenStyle style = Qt::SolidLine;
    std::vector<std::pair<int, int>> edges; ///< Between its keypoints.
};

/// Those of the class with that label, if it has a skeleton.
inline std::vector<std::pair<int, int>> edgesOf(const std::vector<Skeleton>& skeletons, int label)
{
    return label < std::ssize(skeletons) ? skeletons[static_cast<std::size_t>(label)].edges
                                         : Skeleton().edges;
}

/// `view` maps the shape to the painter. The caption is kept within `bounds`.
void paintOutline(QPainter& painter, const QTransform& view, const Outline& outline,
                  const QRectF& bounds, int width = 2);

} // namespace headroom::ui
