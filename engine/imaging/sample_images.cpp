#include "engine/imaging/sample_images.h"

#include "engine/core/random.h"

#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <numbers>

namespace headroom {
namespace {

constexpr Size sceneSize{512, 384};
constexpr double turn = 2 * std::numbers::pi;
constexpr ClassId washer = 1;
constexpr ClassId nut = 2;
constexpr ClassId screw = 3;

/// Outlines about the origin, within a radius of 1.
struct Figure {
    Polygon outline;
    std::vector<Polygon> markings;
    Polygon hole;
};

Polygon regularPolygon(int corners, double radius)
{
    Polygon polygon;
    for (int corner = 0; corner < corners; ++corner) {
        const double angle = turn * corner / corners;
        polygon.push_back({radius * std::cos(angle), radius * std::sin(angle)});
    }
    return polygon;
}

Figure figureOf(ClassId kind)
{
    if (kind == washer)
        return {regularPolygon(48, 0.75), {}, regularPolygon(32, 0.42)};
    if (kind == nut)
        return {regularPolygon(6, 0.75), {regularPolygon(32, 0.56)}, regularPolygon(32, 0.27)};
    Figure figure{{{-0.9, -0.4},
                   {-0.62, -0.4},
                   {-0.62, -0.18},
                   {0.75, -0.18},
                   {1, 0},
                   {0.75, 0.18},
                   {-0.62, 0.18},
                   {-0.62, 0.4},
                   {-0.9, 0.4}}};
    for (int thread = 0; thread < 8; ++thread) {
        const double x = -0.4 + 0.15 * thread;
        figure.markings.push_back({{x, -0.18}, {x + 0.08, 0.18}});
    }
    return figure;
}

struct Pose {
    Point centre;
    double radius = 0;
    double angle = 0;

    std::vector<cv::Point> place(const Polygon& polygon) const
    {
        const double cos = radius * std::cos(angle);
        const double sin = radius * std::sin(angle);
        std::vector<cv::Point> points;
        for (const Point& point : polygon)
            points.emplace_back(cvRound(centre.x + cos * point.x - sin * point.y),
                                cvRound(centre.y + sin * point.x + cos * point.y));
        return points;
    }
};

/// Random colours on a coarse grid, blended into a mottled mat.
cv::Mat drawMat(Random& random)
{
    const cv::Vec3d base{random.uniform(30, 80), random.uniform(55, 105), random.uniform(55, 115)};
    cv::Mat_<cv::Vec3b> patches(6, 8);
    for (cv::Vec3b& patch : patches)
        patch = base * random.uniform(0.8, 1.2);
    cv::Mat mat;
    cv::resize(patches, mat, {sceneSize.width, sceneSize.height}, 0, 0, cv::INTER_CUBIC);
    return mat;
}

void drawFigure(cv::Mat& rgb, const Figure& figure, const Pose& pose, const cv::Scalar& metal)
{
    std::vector<std::vector<cv::Point>> edges{pose.place(figure.outline)};
    if (!figure.hole.empty())
        edges.push_back(pose.place(figure.hole));
    cv::fillPoly(rgb, edges, metal, cv::LINE_AA);
    for (const Polygon& marking : figure.markings)
        edges.push_back(pose.place(marking));
    cv::polylines(rgb, edges, true, metal * 0.55, 2, cv::LINE_AA);
}

} // namespace

std::vector<ObjectClass> sampleClasses()
{
    return {{washer, "washer"}, {nut, "nut"}, {screw, "screw"}};
}

SampleScene drawSampleScene(int index)
{
    Random random{index};
    SampleScene scene{drawMat(random)};
    for (std::size_t tries = 6 + random.index(8); tries > 0; --tries) {
        const auto kind = static_cast<ClassId>(1 + random.index(3));
        const double radius = random.uniform(42, 76);
        const Pose pose{{random.uniform(radius, sceneSize.width - radius),
                         random.uniform(radius, sceneSize.height - radius)},
                        radius,
                        random.uniform(0, turn)};
        const Figure figure = figureOf(kind);
        const cv::Rect2d extent = cv::boundingRect(pose.place(figure.outline));
        const Box box{extent.x, extent.y, extent.width, extent.height};
        if (std::ranges::any_of(scene.annotations, [&box](const Annotation& other) {
                return intersectionOverUnion(box, other.shape.box) > 0.02;
            }))
            continue;
        const cv::Scalar metal =
            random.chance(0.35) ? cv::Scalar(222, 184, 104) : cv::Scalar(205, 210, 218);
        drawFigure(scene.rgb, figure, pose, metal * random.uniform(0.8, 1.1));
        scene.annotations.push_back(
            {.classId = kind, .shape = box, .id = std::ssize(scene.annotations) + 1});
    }
    return scene;
}

} // namespace headroom
