#include "engine/geometry/tiling.h"
#include "engine/loader/sampler.h"
#include "engine/postprocessing/tile_merging.h"
#include "tests/support/qt_test.h"

#include <rapidcheck/Assertions.h>

using namespace headroom;
using namespace headroom::test;

namespace {

/// What a faultless model finds: each object as far as its tile shows it.
std::vector<TileDetections> seenInTiles(const std::vector<Box>& objects, Size image, int tile)
{
    std::vector<TileDetections> tiles;
    for (const Box& window : tilesOf(image, tile)) {
        std::vector<Detection>& found = tiles.emplace_back(window).detections;
        for (const Box& object : objects) {
            if (const Box part = intersection(object, window); part.area() > 0)
                found.push_back({part, 0, part.area() / object.area()});
        }
    }
    return tiles;
}

} // namespace

class TilesTest : public QObject {
    Q_OBJECT

private slots:
    void tilesCoverTheImageAndOverlap()
    {
        QVERIFY(holdsForAllSeeds([](int seed) {
            Random random{seed};
            const int length = 1 + static_cast<int>(random.index(3000));
            const std::vector<Box> tiles = tilesOf({length, 50}, 256);
            RC_ASSERT(tiles.front().x == 0 && tiles.back().right() == length &&
                      tiles.front().height == 50);
            for (std::size_t index = 1; index < tiles.size(); ++index)
                RC_ASSERT(tiles[index - 1].right() - tiles[index].x >= 64);
        }));
    }

    void anObjectOfAnySizeComesOutOnceAndWhole()
    {
        QVERIFY(holdsForAllSeeds([](int seed) {
            Random random{seed};
            const auto whole = [&](double low, double high) {
                return std::floor(random.uniform(low, high));
            };
            const Box object{whole(0, 500), whole(0, 400), whole(10, 500), whole(10, 400)};
            const std::vector<Detection> merged =
                mergeTiles(seenInTiles({object}, {1000, 800}, 256), {1000, 800});
            RC_ASSERT(merged.size() == 1U && merged.front().shape.box == object);
        }));
    }

    void neighboursOnASeamStayApart()
    {
        const std::vector<Box> objects{{170, 20, 100, 40}, {170, 62, 100, 40}};
        QCOMPARE(mergeTiles(seenInTiles(objects, {448, 256}, 256), {448, 256}).size(), 2U);
    }

    void trainingTilesKeepTheResolutionAndFavourObjects()
    {
        const Dataset dataset{
            {{1, "a"}},
            {{1, "unread.png", {2000, 2000}, Split::Train, true, {{1, {900, 700, 30, 20}}}}}};
        const Sampler sampler(dataset, {.tile = 128, .flip = 0, .scale = 0, .mosaic = 0});
        QCOMPARE(sampler.canvas(), Size(128, 128));
        int withObject = 0;
        for (int position = 0; position < 200; ++position) {
            const Target target = sampler.targetAt(position);
            withObject +=
                !target.objects.empty() && target.objects.front().shape.box.area() == 600 ? 1 : 0;
        }
        QVERIFY(withObject > 120 && withObject < 170);
    }

    void theCacheKeepsToItsLimit()
    {
        const Scratch scratch;
        const Dataset dataset = smallDataset(scratch, 3, 0);
        const Bytes one = 3 * dataset.images[0].size.pixels();
        ImageCache cache;
        cache.setLimit(2 * one + 1);
        const auto read = [&cache](const Image& image) {
            return cache.read(image, {}, image.size);
        };
        std::ranges::for_each(dataset.images, read);
        QCOMPARE(cache.size(), 2 * one);
        QVERIFY(read(dataset.images[0]).data == read(dataset.images[0]).data);
        cache.setLimit(one);
        QCOMPARE(cache.size(), one);
    }
};

QTEST_GUILESS_MAIN(TilesTest)
#include "tiles_test.moc"
