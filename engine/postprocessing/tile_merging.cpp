#include "engine/postprocessing/tile_merging.h"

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
                objects.emplace_back(piece.detection).shape.box = boxOf(gather(piece));
        }
        return objects;
    }

private:
    static double scoreOf(const Piece& piece) { return piece.detection.score; }

    bool isSeenBetterElsewhere(const Box& box, std::size_t tile) const
    {
        const auto showsAll = [&](std::size_t index) {
            return cutSides(box, m_tiles[index].tile, m_image) == std::array<bool, 4>{};
        };
        return !showsAll(tile) && std::ranges::any_of(m_neighbours[tile], showsAll);
    }

    Piece* matchIn(std::size_t tile, const Piece& piece)
    {
        const Box shared = intersection(m_tiles[tile].tile, m_tiles[piece.tile].tile);
        const Box part = intersection(piece.detection.shape.box, shared);
        if (part.area() <= 0)
            return nullptr;
        const auto found = std::ranges::find_if(m_pieces[tile], [&](const Piece& other) {
            return !other.taken && other.detection.label == piece.detection.label &&
                   intersectionOverUnion(part, intersection(other.detection.shape.box, shared)) >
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
