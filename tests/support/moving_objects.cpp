#include "tests/support/moving_objects.h"

#include "engine/imaging/video_stream.h"

#include <opencv2/imgproc.hpp>

namespace headroom::test {
namespace {

constexpr double moverSide = 22;

struct Mover {
    int label = 0;
    int start = 0;
    Point from;
    Point speed;

    Box boxIn(int frame) const
    {
        const int age = std::max(frame % movingSceneFrames - start, 0);
        return {from.x + age * speed.x, from.y + age * speed.y, moverSide, moverSide};
    }
};

/// The first two meet head on, and the fourth enters where the second has just left.
constexpr std::array movers{
    Mover{0, 0, {-22, 20}, {3, 0}},        Mover{0, 5, {192, 28}, {-3, 0}},
    Mover{1, 15, {80, -22}, {0.3, 2}},     Mover{0, 80, {-22, 30}, {4, 0.5}},
    Mover{1, 60, {192, 90}, {-2.5, -0.4}}, Mover{1, 70, {-22, 100}, {2.5, -0.6}},
    Mover{0, 120, {150, 128}, {-1.5, -3}}};

} // namespace

std::vector<Detection> movingObjectsIn(int frame)
{
    std::vector<Detection> objects;
    for (const Mover& mover : movers) {
        if (const Box visible = intersection(mover.boxIn(frame), Box::covering(movingSceneSize));
            visible.area() > 0.3 * moverSide * moverSide)
            objects.push_back({visible, mover.label, 0.9});
    }
    return objects;
}

cv::Mat drawMovingScene(int frame)
{
    cv::Mat rgb(movingSceneSize.height, movingSceneSize.width, CV_8UC3, cv::Scalar(70, 80, 75));
    for (const Mover& mover : movers) {
        const Box box = mover.boxIn(frame);
        for (const int thickness : {-1, 1}) {
            const cv::Scalar colour = thickness > 0      ? cv::Scalar::all(20)
                                      : mover.label == 0 ? cv::Scalar(230, 170, 40)
                                                         : cv::Scalar(90, 170, 240);
            if (mover.label == 0)
                cv::circle(rgb, cv::Point2d(box.centre().x, box.centre().y),
                           static_cast<int>(moverSide / 2), colour, thickness);
            else
                cv::rectangle(rgb, cv::Rect2d(box.x, box.y, box.width, box.height), colour,
                              thickness);
        }
    }
    return rgb;
}

Path writeMovingScene(const Path& video, int frames)
{
    VideoWriter writer(video, movingSceneSize, 25);
    for (int frame = 0; frame < frames; ++frame)
        writer.write(drawMovingScene(frame));
    writer.finish();
    return video;
}

} // namespace headroom::test
