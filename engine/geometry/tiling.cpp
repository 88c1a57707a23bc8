#include "engine/geometry/tiling.h"

#include <cstdint>

namespace headroom {
namespace {

std::vector<double> startsAlong(std::int64_t length, std::int64_t tile)
{
    const std::int64_t travel = std::max<std::int64_t>(length - tile, 0);
    const std::int64_t stride = tile - tile / 4;
    const std::int64_t moves = (travel + stride - 1) / stride;
    std::vector<double> starts{0};
    for (std::int64_t move = 1; move <= moves; ++move) {
        const std::int64_t start = travel * move / moves;
        starts.push_back(static_cast<double>(start));
    }
    return starts;
}

} // namespace

std::vector<Box> tilesOf(Size image, int tile)
{
    const Box first = Box::covering({std::min(tile, image.width), std::min(tile, image.height)});
    std::vector<Box> tiles;
    for (const double y : startsAlong(image.height, tile)) {
        for (const double x : startsAlong(image.width, tile))
            tiles.push_back({x, y, first.width, first.height});
    }
    return tiles;
}

} // namespace headroom
