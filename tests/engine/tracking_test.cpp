#include "engine/commands/prediction/result_filter.h"
#include "engine/core/random.h"
#include "tests/support/moving_objects.h"
#include "tests/support/qt_test.h"

#include <rapidcheck/Assertions.h>

using namespace headroom;
using namespace headroom::test;

namespace {

/// As a fair detector sees them: a little off, sometimes weakly or not at all, with one of two that
/// overlap hidden, and with a false alarm now and then.
std::vector<Detection> detectedIn(int frame, Random& random)
{
    std::vector<Detection> found;
    for (Detection object : movingObjectsIn(frame)) {
        const auto hides = [&object](const Detection& other) {
            return intersectionOverUnion(other.shape.box, object.shape.box) > 0.4;
        };
        if (std::ranges::any_of(found, hides) || random.chance(0.05))
            continue;
        object.shape.box.x += random.uniform(-1, 1);
        object.shape.box.y += random.uniform(-1, 1);
        object.score = random.chance(0.05) ? 0.15 : 0.9;
        found.push_back(object);
    }
    if (frame % 17 == 0)
        found.push_back({{random.uniform(0, 170), random.uniform(0, 100), 9, 9}, 0, 0.5});
    return found;
}

} // namespace

class TrackingTest : public QObject {
    Q_OBJECT

private slots:
    void eachObjectIsCountedOnce()
    {
        QVERIFY(holdsForAllSeeds([](int seed) {
            Random random{seed};
            ResultTotals totals;
            std::int64_t next = 0;
            ResultFilter filter({.tracks = true}, [&](const FrameResult& result) {
                RC_ASSERT(result.frame == next++);
                totals.add(result);
            });
            for (int frame = 0; frame < movingSceneFrames; ++frame)
                filter.add({.detections = detectedIn(frame, random),
                            .frame = frame,
                            .framesPerSecond = 25});
            filter.finish();
            RC_ASSERT(next == movingSceneFrames);
            for (const int label : {0, 1})
                RC_ASSERT(std::cmp_equal(totals.byLabel().at(label).objects,
                                         movingObjectCounts.at(static_cast<std::size_t>(label))));
        }));
    }

    void objectsThatMeetKeepTheirIds()
    {
        Random random{1};
        std::map<std::int64_t, std::vector<double>> places;
        ResultFilter filter(
            {.hiddenLabels = {1}, .tracks = true}, [&places](const FrameResult& result) {
                for (std::size_t index = 0; index < result.detections.size(); ++index)
                    places[result.trackIds[index]].push_back(result.detections[index].shape.box.x);
            });
        for (int frame = 0; frame < 80; ++frame)
            filter.add(
                {.detections = detectedIn(frame, random), .frame = frame, .framesPerSecond = 25});
        filter.finish();
        QCOMPARE(places.size(), 2U);
        QVERIFY(places[1].back() - places[1].front() > 150 &&
                places[2].front() - places[2].back() > 150);
    }
};

QTEST_GUILESS_MAIN(TrackingTest)
#include "tracking_test.moc"
