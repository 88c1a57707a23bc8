#pragma once

#include "engine/core/path.h"
#include "engine/dataset/pixel_mapping.h"
#include "ui/widgets/outline.h"

#include <QImage>
#include <QTransform>

#include <optional>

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

/// Maps `source` to the middle of `area`, as large as fits.
QTransform fitting(const QRectF& source, const QRectF& area);

} // namespace headroom::ui
