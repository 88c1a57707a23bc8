#include "engine/imaging/image_file.h"
#include "engine/loader/augmentation.h"
#include "engine/loader/sampler.h"
#include "engine/options/option.h"
#include "tests/support/qt_test.h"

#include <opencv2/imgproc.hpp>
#include <rapidcheck/Assertions.h>

#include <set>

using namespace headroom;
using namespace headroom::test;

namespace {

/// A black image with a white ellipse, off centre.
Dataset oneEllipse(const Scratch& scratch)
{
    cv::Mat rgb = cv::Mat::zeros(180, 240, CV_8UC3);
    cv::ellipse(rgb, cv::RotatedRect({99.5F, 79.5F}, {80, 40}, 0), cv::Scalar::all(255),
                cv::FILLED);
    writeImage(scratch / "a.png", rgb);
    return {{{1, "white"}},
            {{1, scratch / "a.png", sizeOf(rgb), Split::Train, true, {{1, {60, 60, 80, 40}}}}}};
}

Box boxOfWhite(const cv::Mat& rgb)
{
    cv::Mat white;
    cv::inRange(rgb, cv::Scalar::all(160), cv::Scalar::all(255), white);
    const cv::Rect2d bounds = cv::boundingRect(white);
    return {bounds.x, bounds.y, bounds.width, bounds.height};
}

cv::Mat changedBy(const Photometry& change, const cv::Mat& pixels)
{
    cv::Mat copy = pixels.clone();
    change.applyTo(copy);
    return copy;
}

} // namespace

class AugmentationTest : public QObject {
    Q_OBJECT

private slots:
    void boxesStayTightUnderEveryTurn()
    {
        const Scratch scratch;
        const Dataset dataset = oneEllipse(scratch);
        QVERIFY(holdsForAllSeeds([&](int seed) {
            const Settings settings{.size = 256,
                                    .tile = seed % 3 == 0 ? 192 : 0,
                                    .seed = seed,
                                    .flipVertical = 0.5,
                                    .quarterTurn = 0.5,
                                    .rotate = seed % 2 == 0 ? 180.0 : 0,
                                    .scale = 0,
                                    .crop = false,
                                    .colour = 0,
                                    .mosaic = 0};
            ImageCache cache;
            const Sampler sampler(dataset, settings);
            const Sample sample = sampler.sampleAt(0, cache);
            RC_ASSERT(sampler.targetAt(0) == sample.target);
            RC_ASSERT(sample.target.objects.size() == 1U);
            RC_ASSERT(intersectionOverUnion(sample.target.objects[0].shape.box,
                                            boxOfWhite(sample.rgb)) > 0.85);
        }));
    }

    void thePresetsShowAllEightOrientations()
    {
        const Scratch scratch;
        const Dataset dataset = oneEllipse(scratch);
        const auto orientations = [&](const Overrides& change) {
            const Sampler sampler(
                dataset,
                withOverrides({.size = 256, .scale = 0, .crop = false, .mosaic = 0}, change));
            std::set<std::pair<long, long>> places;
            for (int position = 0; position < 200; ++position) {
                const Box box = sampler.targetAt(position).objects.at(0).shape.box;
                places.emplace(std::lround(box.x), std::lround(box.y));
            }
            return places.size();
        };
        QCOMPARE(orientations({}), 2U);
        QCOMPARE(orientations({{"augment", "aerial"}}), 8U);
        QCOMPARE(orientations({{"augment", "microscope"}, {"quarter-turn", "0"}}), 4U);
        // Where mirror images are ruled out, only the turns are left.
        QCOMPARE(orientations({{"augment", "aerial"}, {"flip", "0"}}), 3U);
    }

    void hueTurnsColoursAndLeavesGreys()
    {
        const auto turned = [](const cv::Scalar& colour) {
            return changedBy({.hue = 120}, cv::Mat(1, 1, CV_8UC3, colour)).at<cv::Vec3b>(0);
        };
        QVERIFY(turned({200, 0, 0}) == cv::Vec3b(0, 200, 0));
        QVERIFY(turned({90, 90, 90}) == cv::Vec3b(90, 90, 90));
    }

    void noiseHasItsStrengthAndFollowsItsKey()
    {
        const cv::Mat grey(64, 64, CV_8UC3, cv::Scalar::all(100));
        const cv::Mat noisy = changedBy({.noise = 8, .noiseKey = 1}, grey);
        cv::Scalar mean;
        cv::Scalar deviation;
        cv::meanStdDev(noisy, mean, deviation);
        QVERIFY(std::abs(mean[0] - 100) < 0.5 && std::abs(deviation[0] - 8) < 0.5);
        QCOMPARE(cv::norm(noisy, changedBy({.noise = 8, .noiseKey = 1}, grey)), 0);
        QCOMPARE_GT(cv::norm(noisy, changedBy({.noise = 8, .noiseKey = 2}, grey)), 0);
    }

    void blurStaysWithinItsPartOfAMosaic()
    {
        cv::Mat canvas(16, 16, CV_8UC3, cv::Scalar::all(255));
        cv::Mat part = canvas(cv::Rect(0, 0, 8, 16));
        part = cv::Scalar::all(0);
        part.at<cv::Vec3b>(8, 1) = {255, 255, 255};
        Photometry{.blur = 1}.applyTo(part);
        QVERIFY(part.at<cv::Vec3b>(8, 2)[0] > 0 && part.at<cv::Vec3b>(8, 7)[0] == 0);
        QCOMPARE(canvas.at<cv::Vec3b>(8, 8)[0], 255);
    }

    void mosaicsShowRareClassesMoreOften()
    {
        Dataset dataset{{{1, "common"}, {2, "rare"}}};
        for (ImageId id = 1; id <= 50; ++id)
            dataset.images.push_back(
                {id, "a.png", {64, 64}, Split::Train, true, {{id == 1 ? 2 : 1, {24, 24, 16, 16}}}});
        const Sampler sampler(dataset, {.size = 64, .epochs = 100, .crop = false, .mosaic = 1});
        std::array<double, 2> counts{};
        for (int position = 0; position < 1000; ++position) {
            for (const TargetObject& object : sampler.targetAt(position).objects)
                ++counts.at(static_cast<std::size_t>(object.label));
        }
        // One part in four leads, at 1 in 50, and the others are drawn at 1 in 8.
        QCOMPARE_LT(std::abs(counts[1] / (counts[0] + counts[1]) - 0.099), 0.02);
    }
};

QTEST_GUILESS_MAIN(AugmentationTest)
#include "augmentation_test.moc"
