#pragma once

#include "engine/core/random.h"
#include "engine/dataset/dataset.h"
#include "engine/dataset/label_painter.h"
#include "engine/dataset/mirror_pairs.h"
#include "engine/loader/photometry.h"
#include "engine/loader/sample.h"
#include "engine/options/settings.h"
#include "engine/tasks/task.h"

namespace headroom {

/// Where one image goes on the canvas, and in which colours. Drawn without looking at pixels.
struct Placement {
    cv::Rect cell;    ///< The part of the canvas that this image may cover.
    cv::Rect window;  ///< The part of the image that is scaled: all of it, or a tile.
    Size scaledSize;  ///< Of the window, before it is turned.
    cv::Point origin; ///< Of the `footprint`, which may overhang the cell.
    bool mirrored = false;
    bool mirroredVertically = false;
    int quarterTurns = 0; ///< -1, 0 or 1.
    double degrees = 0;   ///< Of a further rotation.
    Photometry photometry;

    /// The upright rectangle around the window once it is scaled and turned.
    cv::Rect footprint() const;
    /// From pixels of the image to pixels of the canvas.
    Transform transform() const;
};

Placement drawPlacement(Size source, cv::Rect cell, const Settings& settings, Random& random);

/// Fills the cell with a part of the image at about its own resolution. Most such tiles hold a
/// randomly chosen object; the rest lie anywhere, so that background is learnt too.
Placement drawTilePlacement(const Image& image, cv::Rect cell, const Settings& settings,
                            Random& random);

/// Four cells that meet at a random point near the middle.
std::vector<cv::Rect> drawMosaicCells(Size canvas, Random& random);

/// `window` holds the placement's window, at any resolution.
void placePixels(const cv::Mat& window, const Placement& placement, cv::Mat& canvas);

/// Turns an image's labels into a task's targets on the canvas.
class LabelPlacer {
public:
    /// `dataset` must outlive it.
    LabelPlacer(const Dataset& dataset, TaskKind task);

    /// A target that has a label map is painted on, and gets no objects.
    void place(const Image& image, const Placement& placement, Target& target) const;

private:
    const Dataset& m_dataset;
    const Task& m_task;
    LabelPainter m_painter;
    std::map<ClassId, KeypointPairs> m_mirrorPairs;
};

} // namespace headroom
