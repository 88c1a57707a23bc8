#include "engine/loader/augmentation.h"

#include "engine/imaging/resize.h"

#include <opencv2/core.hpp>

#include <cmath>

namespace headroom {
namespace {

/// An object with less than this in view can no longer be told for what it is.
constexpr double leastVisibleShare = 0.3;

/// Brightness, contrast and saturation as one affine map of RGB.
cv::Matx34d colourMatrix(const Placement& placement)
{
    const cv::Vec3d luma{0.299, 0.587, 0.114};
    const double gain = placement.brightness * placement.contrast;
    cv::Matx34d matrix;
    for (int row = 0; row < 3; ++row) {
        for (int column = 0; column < 3; ++column)
            matrix(row, column) = gain * (1 - placement.saturation) * luma[column];
        matrix(row, row) += gain * placement.saturation;
        matrix(row, 3) = 128 * (placement.brightness - gain);
    }
    return matrix;
}

} // namespace

Transform Placement::transform(Size source) const
{
    Transform result = Transform::resizing(source, scaledSize);
    result.shift = {static_cast<double>(origin.x), static_cast<double>(origin.y)};
    if (mirrored) {
        result.scale.x = -result.scale.x;
        result.shift.x += scaledSize.width;
    }
    return result;
}

Placement drawPlacement(Size source, cv::Rect cell, const Settings& settings, Random& random)
{
    double factor = static_cast<double>(settings.size) / source.longestSide() *
                    std::pow(1 + settings.scale, random.uniform(-1, 1));
    if (!settings.crop)
        factor = std::min({factor, static_cast<double>(cell.width) / source.width,
                           static_cast<double>(cell.height) / source.height});

    const auto offset = [&](int slack) {
        const double share = random.uniform();
        return settings.crop ? cvRound(share * slack) : 0;
    };
    const auto jitter = [&](double amount) { return random.uniform(1 - amount, 1 + amount); };
    const Size size = scaled(source, factor);
    return {.cell = cell,
            .scaledSize = size,
            .origin = cell.tl() +
                      cv::Point{offset(cell.width - size.width), offset(cell.height - size.height)},
            .mirrored = random.chance(settings.flip),
            .brightness = jitter(settings.colour),
            .contrast = jitter(settings.colour * 2 / 3),
            .saturation = jitter(std::min(1.0, settings.colour * 4 / 3))};
}

std::vector<cv::Rect> drawMosaicCells(Size canvas, Random& random)
{
    const int left = cvRound(random.uniform(0.25, 0.75) * canvas.width);
    const int top = cvRound(random.uniform(0.25, 0.75) * canvas.height);
    const int right = canvas.width - left;
    const int bottom = canvas.height - top;
    return {{0, 0, left, top},
            {left, 0, right, top},
            {0, top, left, bottom},
            {left, top, right, bottom}};
}

void placePixels(const cv::Mat& rgb, const Placement& placement, cv::Mat& canvas)
{
    cv::Mat image = resized(rgb, placement.scaledSize);
    if (placement.mirrored)
        cv::flip(image, image, 1);
    const cv::Rect visible = cv::Rect(placement.origin, image.size()) & placement.cell;
    cv::transform(image(visible - placement.origin), canvas(visible), colourMatrix(placement));
}

void placeLabels(const Image& image, const Dataset& dataset, const Placement& placement,
                 Target& target)
{
    const Transform toCanvas = placement.transform(image.size);
    const cv::Rect2d cell = placement.cell;
    for (const Annotation& annotation : image.annotations) {
        const Box whole = toCanvas(annotation.box);
        const Box visible = intersection(whole, {cell.x, cell.y, cell.width, cell.height});
        if (visible.area() <= 0)
            continue;
        if (annotation.crowd || visible.area() < leastVisibleShare * whole.area())
            target.ignored.push_back(visible);
        else
            target.objects.push_back({visible, dataset.labelOf(annotation.classId)});
    }
}

} // namespace headroom
