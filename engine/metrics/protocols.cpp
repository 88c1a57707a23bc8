#include "engine/metrics/protocols.h"

#include "engine/geometry/rasterising.h"

#include <limits>
#include <numeric>

namespace headroom {
namespace {

/// How far COCO's annotators put each keypoint from one another's, as a share of a person's size.
constexpr std::array cocoSigmas{0.026, 0.025, 0.025, 0.035, 0.035, 0.079, 0.079, 0.072, 0.072,
                                0.062, 0.062, 0.107, 0.107, 0.087, 0.087, 0.089, 0.089};
constexpr double meanSigma =
    std::accumulate(cocoSigmas.begin(), cocoSigmas.end(), 0.0) / cocoSigmas.size();

double shareOrIou(double shared, double detected, double labelled, bool crowd)
{
    return shared > 0 ? shared / (crowd ? detected : detected + labelled - shared) : 0;
}

/// The nearest point of `box` once that is three times as wide and high.
Point nearestAround(const Box& box, Point point)
{
    return {std::min(std::max(point.x, box.x - box.width), box.right() + box.width),
            std::min(std::max(point.y, box.y - box.height), box.bottom() + box.height)};
}

} // namespace

double boxSimilarity(const Shape& detected, const GroundTruth& truth)
{
    return shareOrIou(intersection(detected.box, truth.shape.box).area(), detected.box.area(),
                      truth.shape.box.area(), truth.crowd);
}

double maskSimilarity(const Shape& detected, const GroundTruth& truth)
{
    const double ofBoxes = boxSimilarity(detected, truth);
    if (ofBoxes == 0 || truth.shape.mask().empty())
        return ofBoxes;
    const auto [own, labelled, shared] = MaskOverlap::of(detected.mask(), truth.shape.mask());
    return shareOrIou(shared, own, labelled, truth.crowd);
}

double rotatedSimilarity(const Shape& detected, const GroundTruth& truth)
{
    if (boxSimilarity(detected, truth) == 0)
        return 0;
    const RotatedBox own = detected.rectangle();
    const RotatedBox labelled = truth.shape.rectangle();
    return shareOrIou(own.areaSharedWith(labelled.corners()), own.area(), labelled.area(),
                      truth.crowd);
}

double keypointSimilarity(const Shape& detected, const GroundTruth& truth)
{
    const std::vector<Keypoint>& found = detected.keypoints();
    const std::vector<Keypoint>& wanted = truth.shape.keypoints();
    const bool isLabelled = truth.shape.hasKeypoints();
    if (found.empty() && !isLabelled)
        return boxSimilarity(detected, truth); // Its class has no keypoints.
    const double area = truth.area + std::numeric_limits<double>::epsilon();
    double sum = 0;
    int count = 0;
    for (std::size_t index = 0; index < (isLabelled ? wanted : found).size(); ++index) {
        if (isLabelled && wanted[index].visibility == 0)
            continue;
        ++count;
        if (index >= found.size())
            continue;
        const Point own = found[index].position;
        const Point right =
            isLabelled ? wanted[index].position : nearestAround(truth.shape.box, own);
        const double sigma = found.size() == cocoSigmas.size() ? cocoSigmas.at(index) : meanSigma;
        const double error = std::hypot(own.x - right.x, own.y - right.y) / (2 * sigma);
        sum += std::exp(-error * error / (2 * area));
    }
    return count > 0 ? sum / count : 0;
}

} // namespace headroom
