#pragma once

#include "engine/core/path.h"
#include "engine/dataset/pixel_mapping.h"
#include "engine/dataset/skeleton.h"

#include <QColor>
#include <QImage>
#include <QTransform>

#include <optional>

class QPainter;

namespace cv {
class Mat;
}

namespace headroom::ui {

QImage toPicture(const cv::Mat& rgb);

/// Decodes an image as the trainer does, cuts out `part` if given, and shrinks the result to
/// `longestSide` if it is larger. Throws the engine's error. Safe on any thread.
QImage loadPicture(const Path& file, const PixelMapping& mapping, int longestSide,
                   const std::optional<Box>& part = {});

/// For a cache of what `loadPicture` gives.
QString pictureKey(const Path& file, const PixelMapping& mapping);

inline QRectF toRect(const Box& box)
{
    return {box.x, box.y, box.width, box.height};
}

/// Maps `source` to the middle of `area`, as large as fits.
QTransform fitting(const QRectF& source, const QRectF& area);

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
