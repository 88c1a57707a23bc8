#include "tests/support/shaped_scenes.h"

#include "engine/core/random.h"
#include "engine/geometry/polygon.h"
#include "engine/geometry/rasterising.h"
#include "engine/imaging/image_file.h"
#include "engine/imaging/mask_pixels.h"
#include "engine/project/project.h"
#include "engine/system/files.h"

#include <opencv2/core.hpp>

namespace headroom::test {
namespace {

constexpr Size shapedSceneSize{128, 96};

void paint(cv::Mat& rgb, const Mask& mask, const cv::Scalar& colour)
{
    const MaskPatch patch = MaskPatch::of(mask, shapedSceneSize);
    rgb(cv::Rect(patch.origin, patch.pixels.size())).setTo(colour, patch.pixels);
}

Annotation drawDart(cv::Mat& rgb, const Transform& pose)
{
    const Mask body(
        std::vector<Polygon>{pose(Polygon{{-20, -8}, {10, -8}, {20, 0}, {10, 8}, {-20, 8}})});
    paint(rgb, body, {90, 200, 240});
    paint(rgb, Mask(std::vector<Polygon>{pose(Polygon{{10, -8}, {20, 0}, {10, 8}})}),
          {250, 70, 50});
    return {1,
            {body.extent(),
             {body,
              {{pose(Point{14, 0}), 2}, {pose(Point{-16, 0}), 2}},
              RotatedBox{{}, 40, 16}.transformed(pose)}}};
}

Annotation drawFrame(cv::Mat& rgb, const Transform& pose)
{
    const RotatedBox outside = RotatedBox{{}, 30, 30}.transformed(pose);
    Polygon hole = pose(Box{-6, -6, 12, 12}.corners());
    std::ranges::reverse(hole);
    const Mask body(rasterised(Mask(std::vector<Polygon>{bridged({outside.corners(), hole})}),
                               shapedSceneSize));
    paint(rgb, body, {230, 220, 120});
    return {2, {body.extent(), {body, {{outside.centre, 2}}, outside}}};
}

} // namespace

Dataset shapedDataset(const Scratch& scratch, int trainImages, int valImages)
{
    createFolder(scratch / "images");
    Dataset dataset{{{.id = 1, .name = "dart", .skeleton = {{"head", "tail"}, {{0, 1}}}},
                     {.id = 2, .name = "frame", .skeleton = {{"centre"}}}}};
    for (int index = 0; index < trainImages + valImages; ++index) {
        Image& image = dataset.images.emplace_back(
            Image{.id = index + 1,
                  .file = scratch / std::format("images/{}.png", index),
                  .size = shapedSceneSize,
                  .split = index < trainImages ? Split::Train : Split::Val,
                  .labelled = true});
        Random random{index};
        cv::Mat rgb(
            image.size.height, image.size.width, CV_8UC3,
            cv::Scalar(random.uniform(20, 70), random.uniform(20, 70), random.uniform(20, 70)));
        for (int column = 0; column < 2; ++column) {
            const Point place{64 * column + random.uniform(24, 40), random.uniform(24, 72)};
            const Transform pose =
                Transform::rotation(random.uniform(0, 360), {}).then({.shift = place});
            image.annotations.push_back((index + column) % 2 == 0 ? drawDart(rgb, pose)
                                                                  : drawFrame(rgb, pose));
        }
        numberObjects(image.annotations);
        writeImage(image.file, rgb);
    }
    return dataset;
}

Path shapedProject(const Scratch& scratch, int trainImages, int valImages)
{
    Project::openOrCreate(scratch / "project").add(shapedDataset(scratch, trainImages, valImages));
    return scratch / "project";
}

} // namespace headroom::test
