#include "engine/postprocessing/tile_merging.h"

#include "engine/geometry/polygon.h"
#include "engine/geometry/rasterising.h"

#include <array>
#include <functional>

namespace headroom {
namespace {

/// Left, top, right and bottom, each signed so that outwards is larger.
using Sides = std::array<double, 4>;

Sides sidesOf(const Box& box)
{
    return {-box.x, -box.y, box.right(), box.bottom()};
}

std::array<bool, 4> cutSides(const Box& box, const Box& tile, Size image)
{
    const Sides own = sidesOf(box);
    const Sides edges = sidesOf(tile);
    const Sides borders = sidesOf(Box::covering(image));
    std::array<bool, 4> cut{};
    for (std::size_t side = 0; side < cut.size(); ++side)
        cut[side] = edges[side] < borders[side] && own[side] > edges[side] - seamMargin;
    return cut;
}

/// The IoU of two objects within a window. Those that stand side by side at a slant share most of
/// their upright boxes, so rotated boxes go by their own outlines.
double agreementWithin(const Box& window, const Shape& a, const Shape& b)
{
    if (!a.rotated() || intersection(a.box, b.box).area() <= 0)
        return intersectionOverUnion(intersection(a.box, window), intersection(b.box, window));
    const Polygon first = clippedTo(a.rectangle().corners(), window);
    const double shared = b.rectangle().areaSharedWith(first);
    const double second = b.rectangle().areaSharedWith(window.corners());
    return shared > 0 ? shared / (areaOf(first) + second - shared) : 0;
}

struct Piece {
    Detection detection;
    std::size_t tile = 0;
    bool taken = false;
};

class TileMerger {
public:
    TileMerger(std::span<const TileDetections> tiles, Size image) : m_tiles(tiles), m_image(image)
    {
        for (std::size_t tile = 0; tile < tiles.size(); ++tile) {
            std::vector<std::size_t>& neighbours = m_neighbours.emplace_back();
            for (std::size_t other = 0; other < tiles.size(); ++other) {
                if (other != tile && intersection(tiles[tile].tile, tiles[other].tile).area() > 0)
                    neighbours.push_back(other);
            }
            std::vector<Piece>& pieces = m_pieces.emplace_back();
            pieces.reserve(tiles[tile].detections.size());
            for (const Detection& detection : tiles[tile].detections) {
                if (!isSeenBetterElsewhere(detection.shape.box, tile))
                    pieces.push_back({detection, tile});
            }
            std::ranges::stable_sort(pieces, std::greater(), scoreOf);
        }
    }

    std::vector<Detection> merge()
    {
        std::vector<std::reference_wrapper<Piece>> ranked;
        for (std::vector<Piece>& pieces : m_pieces)
            ranked.insert(ranked.end(), pieces.begin(), pieces.end());
        std::ranges::stable_sort(ranked, std::greater(), scoreOf);

        std::vector<Detection> objects;
        objects.reserve(ranked.size());
        for (Piece& piece : ranked) {
            if (!piece.taken)
                objects.emplace_back(piece.detection).shape = shapeOf(gather(piece));
        }
        return objects;
    }

private:
    static double scoreOf(const Piece& piece) { return piece.detection.score; }

    bool isSeenBetterElsewhere(const Box& box, std::size_t tile) const
    {
        return !isWholeIn(box, tile) &&
               std::ranges::any_of(m_neighbours[tile],
                                   [&](std::size_t other) { return isWholeIn(box, other); });
    }

    bool isWholeIn(const Box& box, std::size_t tile) const
    {
        return cutSides(box, m_tiles[tile].tile, m_image) == std::array<bool, 4>{};
    }

    Piece* matchIn(std::size_t tile, const Piece& piece)
    {
        const Box shared = intersection(m_tiles[tile].tile, m_tiles[piece.tile].tile);
        if (intersection(piece.detection.shape.box, shared).area() <= 0)
            return nullptr;
        const auto found = std::ranges::find_if(m_pieces[tile], [&](const Piece& other) {
            return !other.taken && other.detection.label == piece.detection.label &&
                   agreementWithin(shared, piece.detection.shape, other.detection.shape) >
                       leastAgreement;
        });
        return found == m_pieces[tile].end() ? nullptr : &*found;
    }

    /// The pieces of one object, best first, and one per tile at most.
    std::vector<Piece> gather(Piece& best)
    {
        best.taken = true;
        std::vector<Piece> group{best};
        for (std::size_t next = 0; next < group.size(); ++next) {
            for (const std::size_t tile : m_neighbours[group[next].tile]) {
                if (std::ranges::count(group, tile, &Piece::tile) > 0)
                    continue;
                if (Piece* match = matchIn(tile, group[next])) {
                    match->taken = true;
                    group.push_back(*match);
                }
            }
        }
        std::ranges::stable_sort(group, std::greater(), scoreOf);
        return group;
    }

    Box boxOf(const std::vector<Piece>& group) const
    {
        Sides sides = sidesOf(group.front().detection.shape.box);
        for (std::size_t side = 0; side < sides.size(); ++side) {
            for (const Piece& piece : group) {
                const Box& box = piece.detection.shape.box;
                sides[side] = std::max(sides[side], sidesOf(box)[side]);
                if (!cutSides(box, m_tiles[piece.tile].tile, m_image)[side])
                    break;
            }
        }
        return Box::spanning({-sides[0], -sides[1]}, {sides[2], sides[3]});
    }

    Shape shapeOf(const std::vector<Piece>& group) const
    {
        const Shape& best = group.front().detection.shape;
        if (group.size() == 1 || isWholeIn(best.box, group.front().tile))
            return best;
        ShapeParts parts{.keypoints = best.keypoints()};
        std::vector<RunLengths> masks;
        Polygon corners;
        for (const Piece& piece : group) {
            const Shape& own = piece.detection.shape;
            if (!own.mask().empty())
                masks.push_back(rasterised(own.mask(), m_image));
            if (own.rotated())
                std::ranges::copy(own.rectangle().corners(), std::back_inserter(corners));
            std::ranges::transform(
                parts.keypoints, own.keypoints(), parts.keypoints.begin(),
                [](const Keypoint& a, const Keypoint& b) { return b.score > a.score ? b : a; });
        }
        if (!masks.empty())
            parts.mask = Mask(unionOf(masks));
        if (!corners.empty())
            parts.rotated = RotatedBox::around(corners, best.rectangle().degrees);
        return {boxOf(group), std::move(parts)};
    }

    std::span<const TileDetections> m_tiles;
    Size m_image;
    std::vector<std::vector<std::size_t>> m_neighbours;
    std::vector<std::vector<Piece>> m_pieces;
};

} // namespace

std::vector<Detection> mergeTiles(std::span<const TileDetections> tiles, Size image)
{
    return TileMerger(tiles, image).merge();
}

} // namespace headroom
