#include "engine/loader/augmentation.h"

#include "engine/imaging/resize.h"

#include <opencv2/imgproc.hpp>

#include <cmath>

namespace headroom {
namespace {

/// An object with less than this in view can no longer be told for what it is.
constexpr double leastVisibleShare = 0.3;
constexpr double shareOfTilesOnObjects = 0.7;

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

Placement withRandomLook(Placement placement, const Settings& settings, Random& random)
{
    const auto jitter = [&](double amount) { return random.uniform(1 - amount, 1 + amount); };
    placement.mirrored = random.chance(settings.effectiveFlip());
    placement.brightness = jitter(settings.colour);
    placement.contrast = jitter(settings.colour * 2 / 3);
    placement.saturation = jitter(std::min(1.0, settings.colour * 4 / 3));
    return placement;
}

} // namespace

Transform Placement::transform() const
{
    Transform result = Transform::resizing({window.width, window.height}, scaledSize);
    result.shift = {-window.x * result.scale.x, -window.y * result.scale.y};
    if (mirrored) {
        result.scale.x = -result.scale.x;
        result.shift.x = scaledSize.width - result.shift.x;
    }
    result.shift = {result.shift.x + origin.x, result.shift.y + origin.y};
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
    const Size size = scaled(source, factor);
    const cv::Point shift{offset(cell.width - size.width), offset(cell.height - size.height)};
    return withRandomLook({cell, {0, 0, source.width, source.height}, size, cell.tl() + shift},
                          settings, random);
}

Placement drawTilePlacement(const Image& image, cv::Rect cell, const Settings& settings,
                            Random& random)
{
    const double factor = std::pow(1 + settings.scale, random.uniform(-1, 1));
    const Size wanted = scaled({cell.width, cell.height}, 1 / factor);
    const Size size{std::min(wanted.width, image.size.width),
                    std::min(wanted.height, image.size.height)};

    Box focus = Box::covering(image.size);
    if (!image.annotations.empty() && random.chance(shareOfTilesOnObjects))
        focus = image.annotations[random.index(image.annotations.size())].shape.box;
    // The window lies within a focus that is larger than itself, and around a smaller one.
    const auto start = [&random](double first, double last, int side, int length) {
        return std::clamp(cvRound(std::lerp(first, last - side, random.uniform())), 0,
                          length - side);
    };
    const cv::Rect window{start(focus.x, focus.right(), size.width, image.size.width),
                          start(focus.y, focus.bottom(), size.height, image.size.height),
                          size.width, size.height};
    return withRandomLook({cell, window, scaled(size, factor), cell.tl()}, settings, random);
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

void placePixels(const cv::Mat& window, const Placement& placement, cv::Mat& canvas)
{
    // Halving is quick, and within a factor of two a bilinear warp leaves out no pixel.
    const auto [width, height] = placement.scaledSize;
    cv::Mat source = window;
    while (source.cols >= 2 * width && source.rows >= 2 * height)
        source = resized(source, {source.cols / 2, source.rows / 2});

    const cv::Rect visible = cv::Rect(placement.origin, cv::Size(width, height)) & placement.cell;
    Placement inVisible = placement;
    inVisible.window = {{}, source.size()};
    inVisible.origin -= visible.tl();
    // OpenCV counts from the centre of the first pixel, and boxes from its corner.
    const auto [scale, shift, shear] = inVisible.transform();
    const cv::Matx23d warp(scale.x, shear.x, shift.x + (scale.x + shear.x - 1) / 2, shear.y,
                           scale.y, shift.y + (scale.y + shear.y - 1) / 2);
    cv::Mat pixels = canvas(visible);
    cv::warpAffine(source, pixels, warp, visible.size(), cv::INTER_LINEAR, cv::BORDER_REPLICATE);
    cv::transform(pixels, pixels, colourMatrix(placement));
}

void placeLabels(const Image& image, const Dataset& dataset, const Task& task,
                 const Placement& placement, Target& target)
{
    const Transform toCanvas = placement.transform();
    const cv::Rect2d cell =
        placement.cell & cv::Rect(placement.origin, cv::Size(placement.scaledSize.width,
                                                             placement.scaledSize.height));
    const Box inView{cell.x, cell.y, cell.width, cell.height};
    for (const Box& region : image.ignoredRegions()) {
        if (const Box visible = intersection(toCanvas(region), inView); visible.area() > 0)
            target.ignored.push_back(visible);
    }
    for (const Annotation& annotation : image.annotations) {
        const Shape whole = task.targetOf(annotation.shape).transformed(toCanvas);
        Shape visible = whole.clipped(inView);
        if (visible.box.area() <= 0)
            continue;
        if (annotation.crowd || visible.box.area() < leastVisibleShare * whole.box.area())
            target.ignored.push_back(visible.box);
        else
            target.objects.push_back({std::move(visible), dataset.labelOf(annotation.classId)});
    }
}

} // namespace headroom
