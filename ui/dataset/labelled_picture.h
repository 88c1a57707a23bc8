#pragma once

#include "engine/dataset/dataset.h"

#include <QImage>

class QPainter;

namespace headroom::ui {

/// Decodes an image as the trainer does, and shrinks it to `longestSide` if it is larger.
/// Throws the engine's error. Safe on any thread.
QImage loadPicture(const Image& image, int longestSide);

enum class Captions { Hidden, Shown };

/// Draws `picture` as large as fits into `area`, with the image's boxes on it.
void paintLabelled(QPainter& painter, const QRectF& area, const QImage& picture, const Image& image,
                   const Dataset& dataset, Captions captions);

} // namespace headroom::ui
