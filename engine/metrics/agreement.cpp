#include "engine/metrics/agreement.h"

namespace headroom {
namespace {

constexpr std::size_t alwaysCompared = 5;

double distance(const Box& a, const Box& b)
{
    return std::max({std::abs(a.x - b.x), std::abs(a.y - b.y), std::abs(a.right() - b.right()),
                     std::abs(a.bottom() - b.bottom())});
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
            if (const Detection* other = counterpartOf(one, others, tolerance)) {
                maxBoxError = std::max(maxBoxError, distance(one.shape.box, other->shape.box));
                maxScoreError = std::max(maxScoreError, std::abs(one.score - other->score));
            } else {
                ++differing;
            }
        }
    }
}

bool Agreement::holds() const
{
    return differing <= std::max<std::int64_t>(2, compared / 100) && 2 * differing < compared;
}

} // namespace headroom
