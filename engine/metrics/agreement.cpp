#include "engine/metrics/agreement.h"

#include "engine/geometry/rasterising.h"
#include "engine/postprocessing/label_maps.h"

#include <functional>
#include <numeric>

namespace headroom {
namespace {

constexpr std::size_t alwaysCompared = 5;

double distance(const Box& a, const Box& b)
{
    return std::max({std::abs(a.x - b.x), std::abs(a.y - b.y), std::abs(a.right() - b.right()),
                     std::abs(a.bottom() - b.bottom())});
}

/// Empty if neither has a mask.
std::optional<double> maskIouOf(const Shape& a, const Shape& b)
{
    if (a.mask().empty() && b.mask().empty())
        return std::nullopt;
    const MaskOverlap overlap = MaskOverlap::of(a.mask(), b.mask());
    return overlap.first + overlap.second > 0 ? overlap.iou() : 1;
}

/// The furthest that a keypoint or a corner of `a` is from its counterpart, if it has any.
std::optional<double> pointErrorOf(const Shape& a, const Shape& b)
{
    const auto apart = [](Point from, Point to) {
        return std::hypot(to.x - from.x, to.y - from.y);
    };
    std::optional<double> worst;
    for (std::size_t index = 0; index < a.keypoints().size(); ++index)
        worst = std::max(worst.value_or(0),
                         index < b.keypoints().size()
                             ? apart(a.keypoints()[index].position, b.keypoints()[index].position)
                             : HUGE_VAL);
    // A rectangle may start from any of its corners.
    for (const Point own : a.rotated() ? a.rectangle().corners() : Polygon()) {
        const Point nearest =
            std::ranges::min(b.rectangle().corners(), {}, std::bind_front(apart, own));
        worst = std::max(worst.value_or(0), apart(own, nearest));
    }
    return worst;
}

const Detection* counterpartOf(const Detection& one, std::span<const Detection> others,
                               Tolerance tolerance)
{
    const Detection* nearest = nullptr;
    double least = 1;
    for (const Detection& other : others) {
        const double apart = distance(one.shape.box, other.shape.box) / tolerance.pixels;
        const double unlike = std::abs(one.score - other.score) / tolerance.score;
        if (other.label == one.label && apart <= least && unlike <= least) {
            nearest = &other;
            least = std::max(apart, unlike);
        }
    }
    return nearest;
}

} // namespace

void Agreement::addImage(std::span<const Detection> ours, std::span<const Detection> theirs,
                         double threshold, Tolerance tolerance)
{
    for (const auto& [own, others] : {std::pair(ours, theirs), std::pair(theirs, ours)}) {
        for (std::size_t rank = 0; const Detection& one : own) {
            // The counterpart of one at the lists' very end may have been cut off.
            if ((rank++ >= alwaysCompared && one.score < threshold) ||
                one.score < 1.1 * scoringThreshold)
                break;
            ++compared;
            const Detection* other = counterpartOf(one, others, tolerance);
            differing += other && addPair(one, *other, tolerance) ? 0 : 1;
        }
    }
}

bool Agreement::addPair(const Detection& one, const Detection& other, Tolerance tolerance)
{
    const std::optional<double> maskIou = maskIouOf(one.shape, other.shape);
    const std::optional<double> pointError = pointErrorOf(one.shape, other.shape);
    if (maskIou.value_or(1) < tolerance.maskIou || pointError.value_or(0) > tolerance.pixels)
        return false;
    maxBoxError = std::max(maxBoxError, distance(one.shape.box, other.shape.box));
    maxScoreError = std::max(maxScoreError, std::abs(one.score - other.score));
    if (maskIou)
        leastMaskIou = std::min(leastMaskIou.value_or(1), *maskIou);
    maxPointError = std::max(maxPointError, pointError);
    return true;
}

void Agreement::addLabelMaps(std::span<const Detection> ours, std::span<const Detection> theirs,
                             Size image)
{
    const LabelMap own = labelMapOf(ours, image, LabelMap::ignored);
    const LabelMap other = labelMapOf(theirs, image, LabelMap::ignored);
    pixels += image.pixels();
    samePixels +=
        std::inner_product(own.labels().begin(), own.labels().end(), other.labels().begin(),
                           std::int64_t{0}, std::plus(), std::equal_to());
}

std::optional<double> Agreement::pixelAgreement() const
{
    return pixels > 0 ? std::optional(static_cast<double>(samePixels) / static_cast<double>(pixels))
                      : std::nullopt;
}

bool Agreement::holds() const
{
    if (pixels > 0)
        return pixelAgreement() >= 0.999;
    return differing <= std::max<std::int64_t>(2, compared / 100) && 2 * differing < compared;
}

} // namespace headroom
