#pragma once

#include "engine/postprocessing/detection.h"

#include <span>

namespace headroom {

/// A side this close to a tile's edge, in pixels, probably goes on beyond it.
inline constexpr double seamMargin = 4;
/// The IoU, within the overlap of their tiles, above which two boxes show one object.
inline constexpr double leastAgreement = 0.5;
/// As in `PostprocessOptions`, this limits only the tail of scores.
inline constexpr int mostPerTile = 300;
/// What a detection takes while tiles are merged: in its tile, as a piece, ranked and as an object.
inline constexpr int bytesPerPiece = 3 * sizeof(Detection) + 32;

/// What a model found in one tile. All boxes are in the whole image's pixels.
struct TileDetections {
    Box tile;
    std::vector<Detection> detections;
};

/// Joins the tiles' detections into the image's, best first.
///
/// A box that a tile's edge cuts off is dropped if another tile shows all of it. Boxes of one class
/// are one object if they agree where their tiles overlap. Each of that object's sides comes from
/// the best box that was not cut there, so it may be larger than any tile. Unless its best piece is
/// whole, its mask is the union of its pieces', its rotated box holds all of theirs, and each
/// keypoint comes from the piece that is surest of it.
std::vector<Detection> mergeTiles(std::span<const TileDetections> tiles, Size image);

} // namespace headroom
