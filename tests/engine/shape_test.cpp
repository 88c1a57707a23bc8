#include "engine/core/random.h"
#include "engine/geometry/shape.h"
#include "engine/imaging/image_header.h"
#include "tests/support/qt_test.h"

#include <rapidcheck.h>

using namespace headroom;
using namespace headroom::test;

namespace {

Point randomPoint(Random& random)
{
    return {random.uniform(0, 12), random.uniform(0, 9)};
}

/// A turn, a scale and perhaps a mirroring, which keep rectangles rectangles.
Transform randomSimilarity(Random& random)
{
    const double scale = random.uniform(0.3, 3);
    return Transform::rotation(random.uniform(-180, 180), randomPoint(random))
        .then({{random.chance(0.5) ? scale : -scale, scale}, randomPoint(random)});
}

RunLengths randomBitmap(Random& random)
{
    RunLengths bitmap{{12, 9}};
    for (std::int64_t left = bitmap.size.pixels(); left > 0; left -= bitmap.counts.back())
        bitmap.counts.push_back(std::min(left, static_cast<std::int64_t>(random.index(25))));
    return bitmap;
}

/// Each kind in turn.
Shape randomShape(int seed, Random& random)
{
    if (seed % 3 == 0) {
        const RotatedBox rotated{randomPoint(random), 6, 3, random.uniform(-180, 180)};
        return {extentOf({rotated.corners()}), {.rotated = rotated}};
    }
    const Polygon triangle{randomPoint(random), randomPoint(random), randomPoint(random)};
    const Mask mask =
        seed % 3 == 1 ? Mask(randomBitmap(random)) : Mask(std::vector<Polygon>{triangle});
    return {mask.extent(), {mask}};
}

} // namespace

class ShapeTest : public QObject {
    Q_OBJECT

private slots:
    void aTransformedShapeCoversTheTransformedPoints()
    {
        QVERIFY(holdsForAllSeeds([](int seed) {
            Random random{seed};
            const Shape shape = randomShape(seed, random);
            const Transform transform = randomSimilarity(random);
            const Shape moved = shape.transformed(transform);
            RC_ASSERT(std::abs(moved.area() - shape.area() * std::abs(transform.determinant())) <
                      1e-8);
            for (int trial = 0; trial < 50; ++trial) {
                const Point point = randomPoint(random);
                RC_ASSERT(moved.contains(transform(point)) == shape.contains(point));
                RC_ASSERT(!shape.contains(point) || moved.box.contains(transform(point)));
            }
        }));
    }

    void theHalvesOfAClippedMaskMakeUpTheWhole()
    {
        QVERIFY(holdsForAllSeeds([](int seed) {
            Random random{seed};
            const Shape shape = randomShape(1 + seed % 2, random);
            const auto cut = static_cast<double>(random.index(10));
            const Box window = random.chance(0.5) ? Box{0, 0, cut, 20} : Box{0, 0, 20, cut};
            const Box rest{window.width < 20 ? cut : 0, window.height < 20 ? cut : 0, 20, 20};
            const Mask part = shape.clipped(window).mask();
            RC_ASSERT(std::abs(part.area() + shape.clipped(rest).mask().area() - shape.area()) <
                      1e-9);
            for (int trial = 0; trial < 50; ++trial) {
                const Point point = randomPoint(random);
                RC_ASSERT(part.contains(point) ==
                          (shape.contains(point) && window.contains(point)));
            }
        }));
    }

    void runsGoDownEachColumn()
    {
        const RunLengths bitmap{{3, 2}, {1, 2, 3}};
        QVERIFY(bitmap.contains({0.5, 1.5}) && bitmap.contains({1.5, 0.5}) &&
                !bitmap.contains({1.5, 1.5}));
        QVERIFY(bitmap.area() == 2 && bitmap.extent() == Box({0, 0, 2, 2}));
        QVERIFY(bitmap.clipped({1, 0, 2, 2}) == RunLengths({{3, 2}, {2, 1, 3}}));
    }

    void transformingNeverCopiesABitmap()
    {
        Random random{1};
        const Shape shape = randomShape(1, random);
        QCOMPARE(shape.transformed(randomSimilarity(random)).mask().bitmap(),
                 shape.mask().bitmap());
    }

    void partsFollowTheirBox()
    {
        const Shape shape{{10, 10, 10, 10},
                          {Mask(std::vector<Polygon>{{{10, 10}, {20, 15}}}), {{{15, 15}, 2}, {}}}};
        const Shape fitted = shape.fittedTo({0, 30, 20, 10});
        QCOMPARE(fitted.mask().polygons().at(0), Polygon({{0, 30}, {20, 35}}));
        QCOMPARE(fitted.keypoints(), std::vector<Keypoint>({{{10, 35}, 2}, {}}));
        QCOMPARE(fitted.clipped({0, 30, 5, 10}).keypoints(), std::vector<Keypoint>(2));
    }

    void aQuarterTurnOfThePhotoTurnsARotatedBox()
    {
        const RotatedBox turned =
            RotatedBox{{10, 20}, 8, 2, 0}.transformed(toUpright(6, {100, 50}));
        QVERIFY(turned.centre == Point({80, 10}) && turned.width == 8 && turned.height == 2);
        QCOMPARE(turned.degrees, 90.0);
    }
};

QTEST_GUILESS_MAIN(ShapeTest)
#include "shape_test.moc"
