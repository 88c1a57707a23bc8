#include "engine/imaging/mask_shapes.h"

#include "engine/geometry/polygon.h"
#include "engine/imaging/mask_pixels.h"

#include <opencv2/imgproc.hpp>

namespace headroom {
namespace {

/// Clears the connected parts of `pixels` that have fewer than `leastOf(largest part)` pixels.
void clearSmallParts(cv::Mat& pixels, const std::function<double(double)>& leastOf)
{
    cv::Mat parts;
    cv::Mat statistics;
    cv::Mat centres;
    const int count = cv::connectedComponentsWithStats(pixels, parts, statistics, centres, 4);
    if (count < 2)
        return;
    double largest = 0;
    cv::minMaxLoc(statistics.col(cv::CC_STAT_AREA).rowRange(1, count), nullptr, &largest);
    const double least = leastOf(largest);
    auto part = parts.begin<int>();
    for (uchar& pixel : cv::Mat_<uchar>(pixels))
        pixel = statistics.at<int>(*part++, cv::CC_STAT_AREA) < least ? 0 : pixel;
}

MaskPatch cleaned(MaskPatch patch)
{
    clearSmallParts(patch.pixels, [](double largest) { return largest / 10; });
    const int area = cv::countNonZero(patch.pixels);
    // The border joins all that lies outside the object, and is too large to pass for a hole.
    const int border = 1 + static_cast<int>(std::sqrt(area) / 100);
    cv::Mat gaps;
    cv::copyMakeBorder(~patch.pixels, gaps, border, border, border, border, cv::BORDER_CONSTANT,
                       255);
    clearSmallParts(gaps, [area](double /*largest*/) { return area / 100.0; });
    patch.pixels = ~gaps(cv::Rect({border, border}, patch.pixels.size()));
    return patch;
}

Polygon simplified(const Polygon& ring)
{
    std::vector<cv::Point2f> points;
    for (const auto& [x, y] : ring)
        points.emplace_back(static_cast<float>(x), static_cast<float>(y));
    std::vector<cv::Point2f> kept;
    cv::approxPolyDP(points, kept, std::max(0.8, std::sqrt(areaOf(ring)) / 100), /*closed=*/true);
    Polygon result;
    for (const cv::Point2f& point : kept)
        result.push_back({point.x, point.y});
    return areaOf(result) > 0 ? result : ring;
}

Mask polygonsOf(const MaskPatch& patch)
{
    std::vector<std::vector<Polygon>> parts; // Each is an outline and its holes.
    for (const Polygon& ring : patch.rings()) {
        if (signedAreaOf(ring) > 0) {
            parts.push_back({simplified(ring)});
            continue;
        }
        const auto around = std::ranges::find_if(parts, [&ring](const std::vector<Polygon>& part) {
            return encloses(part.front(), ring.front());
        });
        if (around != parts.end())
            around->push_back(simplified(ring));
    }
    std::vector<Polygon> polygons(parts.size());
    std::ranges::transform(parts, polygons.begin(), bridged);
    return Mask(std::move(polygons));
}

} // namespace

std::optional<Shape> shapeFromMask(const Mask& mask, ShapeKind kind, Size image)
{
    const MaskPatch raw = MaskPatch::of(mask, image);
    if (raw.pixels.empty())
        return std::nullopt;
    const MaskPatch patch = cleaned(raw);
    const Shape shape =
        Shape::of(kind == ShapeKind::Polygon ? polygonsOf(patch) : Mask(patch.onImage(image)));
    if (kind == ShapeKind::RotatedBox)
        return Shape::of(shape.rectangle());
    return kind == ShapeKind::Box ? Shape(shape.box) : shape;
}

RunLengths pixelsOfStroke(const Polygon& path, double diameter, Size image)
{
    // Each segment is convex, and so covers one stretch of each column that it reaches.
    const double radius = std::max(diameter / 2, std::sqrt(0.5));
    std::vector<RunLengths> segments;
    for (std::size_t index = 0; index < path.size(); ++index) {
        const Point from = path[index > 0 ? index - 1 : 0];
        const Point to = path[index];
        const Box span = Box::spanning(from, to);
        RunLengthsBuilder runs(image);
        for (auto x = static_cast<int>(std::max(span.x - radius, 0.0));
             x < std::min<double>(span.right() + radius, image.width); ++x) {
            const auto covers = [&](int y) {
                const Point centre{x + 0.5, y + 0.5};
                const Point near = nearestOnSegment(from, to, centre);
                return std::pow(near.x - centre.x, 2) + std::pow(near.y - centre.y, 2) <=
                       radius * radius;
            };
            auto top = static_cast<int>(std::max(span.y - radius, 0.0));
            auto end = static_cast<int>(std::min<double>(span.bottom() + radius + 1, image.height));
            while (top < end && !covers(top))
                ++top;
            while (top < end && !covers(end - 1))
                --end;
            if (top < end)
                runs.add(std::int64_t{x} * image.height + top, end - top);
        }
        segments.push_back(runs.finish());
    }
    return unionOf(segments);
}

} // namespace headroom
