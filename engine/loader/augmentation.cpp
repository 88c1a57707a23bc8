#include "engine/loader/augmentation.h"

#include "engine/imaging/resize.h"

#include <opencv2/imgproc.hpp>

#include <cmath>

namespace headroom {
namespace {

/// An object with less than this in view can no longer be told for what it is.
constexpr double leastVisibleShare = 0.3;
constexpr double shareOfTilesOnObjects = 0.7;

/// The upright rectangle around one that is turned like the placement.
Size extentOfTurned(Size size, const Placement& placement)
{
    if (placement.quarterTurns != 0)
        std::swap(size.width, size.height);
    const Box turned = Transform::rotation(placement.degrees, {})(Box::covering(size));
    return {cvCeil(turned.width), cvCeil(turned.height)};
}

/// A setting that is off draws nothing, so a run's samples do not depend on which settings exist.
Placement drawTurn(cv::Rect cell, const Settings& settings, Random& random)
{
    Placement placement{cell};
    if (const double often = settings.augmentation().quarterTurn; often > 0 && random.chance(often))
        placement.quarterTurns = random.chance(0.5) ? 1 : -1;
    if (settings.rotate > 0)
        placement.degrees = random.uniform(-settings.rotate, settings.rotate);
    return placement;
}

Placement withRandomLook(Placement placement, const Settings& settings, Random& random)
{
    const Augmentation flips = settings.augmentation();
    placement.mirrored = random.chance(flips.flip);
    placement.mirroredVertically = flips.flipVertical > 0 && random.chance(flips.flipVertical);
    placement.photometry = Photometry::draw(settings, random);
    return placement;
}

/// The box around a rotated box is far too loose for most objects, so one that has no outline is
/// taken for an ellipse (Kalra et al., 2021).
Shape movedTarget(const Shape& label, const Task& task, const Transform& transform)
{
    Shape moved = task.targetOf(label).transformed(transform);
    if (transform.keepsBoxesUpright() || moved.rotated() || !moved.mask().empty())
        return moved;
    if (label.rotated() || !label.mask().empty()) {
        moved.box = label.transformed(transform).box;
        return moved;
    }
    const auto [x, y] = transform(label.box.centre());
    const double width =
        std::hypot(transform.scale.x * label.box.width, transform.shear.x * label.box.height);
    const double height =
        std::hypot(transform.shear.y * label.box.width, transform.scale.y * label.box.height);
    moved.box = {x - width / 2, y - height / 2, width, height};
    return moved;
}

} // namespace

cv::Rect Placement::footprint() const
{
    const auto [width, height] = extentOfTurned(scaledSize, *this);
    return {origin.x, origin.y, width, height};
}

Transform Placement::transform() const
{
    const Box whole{static_cast<double>(window.x), static_cast<double>(window.y),
                    static_cast<double>(window.width), static_cast<double>(window.height)};
    const auto turn = static_cast<double>(quarterTurns);
    const cv::Rect2d place = footprint();
    return Transform{.shift = {-whole.centre().x, -whole.centre().y}}
        .then(Transform::resizing({window.width, window.height}, scaledSize))
        .then({.scale = {mirrored ? -1.0 : 1.0, mirroredVertically ? -1.0 : 1.0}})
        .then(quarterTurns == 0 ? Transform() : Transform{.scale = {}, .shear = {-turn, turn}})
        .then(Transform::rotation(degrees, {}))
        .then({.shift = {place.x + place.width / 2, place.y + place.height / 2}});
}

Placement drawPlacement(Size source, cv::Rect cell, const Settings& settings, Random& random)
{
    Placement placement = drawTurn(cell, settings, random);
    double factor = static_cast<double>(settings.size) / source.longestSide() *
                    std::pow(1 + settings.scale, random.uniform(-1, 1));
    if (const Size turned = extentOfTurned(source, placement); !settings.crop)
        factor = std::min({factor, static_cast<double>(cell.width) / turned.width,
                           static_cast<double>(cell.height) / turned.height});
    placement.window = {0, 0, source.width, source.height};
    placement.scaledSize = scaled(source, factor);

    const auto offset = [&](int slack) {
        const double share = random.uniform();
        return settings.crop ? cvRound(share * slack) : 0;
    };
    const cv::Size slack = cell.size() - placement.footprint().size();
    placement.origin = cell.tl() + cv::Point{offset(slack.width), offset(slack.height)};
    return withRandomLook(placement, settings, random);
}

Placement drawTilePlacement(const Image& image, cv::Rect cell, const Settings& settings,
                            Random& random)
{
    Placement placement = drawTurn(cell, settings, random);
    const double factor = std::pow(1 + settings.scale, random.uniform(-1, 1));
    const Size wanted = scaled(extentOfTurned({cell.width, cell.height}, placement), 1 / factor);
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
    placement.window = {start(focus.x, focus.right(), size.width, image.size.width),
                        start(focus.y, focus.bottom(), size.height, image.size.height), size.width,
                        size.height};
    placement.scaledSize = scaled(size, factor);
    // Only when it is centred does a slanted window cover the cell.
    const cv::Point slack = cell.size() - placement.footprint().size();
    placement.origin = cell.tl() + (placement.degrees == 0 ? cv::Point() : slack / 2);
    return withRandomLook(placement, settings, random);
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

    const cv::Rect visible = placement.footprint() & placement.cell;
    Placement inVisible = placement;
    inVisible.window = {{}, source.size()};
    inVisible.origin -= visible.tl();
    // OpenCV counts from the centre of the first pixel, and boxes from its corner.
    const auto [scale, shift, shear] = inVisible.transform();
    const cv::Matx23d warp(scale.x, shear.x, shift.x + (scale.x + shear.x - 1) / 2, shear.y,
                           scale.y, shift.y + (scale.y + shear.y - 1) / 2);
    cv::Mat pixels = canvas(visible);
    cv::warpAffine(source, pixels, warp, visible.size(), cv::INTER_LINEAR,
                   placement.degrees == 0 ? cv::BORDER_REPLICATE : cv::BORDER_CONSTANT,
                   cv::Scalar::all(paddingGrey));
    placement.photometry.applyTo(pixels);
}

LabelPlacer::LabelPlacer(const Dataset& dataset, TaskKind task)
    : m_dataset(dataset), m_task(Task::of(task)), m_painter(dataset)
{
    for (const ObjectClass& objectClass : dataset.classes)
        m_mirrorPairs[objectClass.id] =
            mirrorPairsOf(objectClass.skeleton).value_or(KeypointPairs());
}

void LabelPlacer::place(const Image& image, const Placement& placement, Target& target) const
{
    const Transform toCanvas = placement.transform();
    const cv::Rect2d cell = placement.cell & placement.footprint();
    const Box inView{cell.x, cell.y, cell.width, cell.height};
    if (!target.labelMap.empty()) {
        m_painter.paint(image, toCanvas, inView, target.labelMap);
        return;
    }
    for (const Box& region : image.ignoredRegions()) {
        if (const Box visible = intersection(toCanvas(region), inView); visible.area() > 0)
            target.ignored.push_back(visible);
    }
    for (const Annotation& annotation : image.annotations) {
        const Shape whole = movedTarget(annotation.shape, m_task, toCanvas);
        Shape visible = m_task.visiblePartOf(whole, inView);
        if (visible.box.area() <= 0)
            continue;
        if (toCanvas.determinant() < 0)
            visible = withPairsSwapped(visible, m_mirrorPairs.at(annotation.classId));
        if (annotation.crowd || annotation.shape.isStuff() ||
            visible.box.area() < leastVisibleShare * whole.box.area())
            target.ignored.push_back(visible.box);
        else
            target.objects.push_back({std::move(visible), m_dataset.labelOf(annotation.classId)});
    }
}

} // namespace headroom
