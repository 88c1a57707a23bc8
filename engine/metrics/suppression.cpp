#include "engine/metrics/suppression.h"

#include <algorithm>
#include <functional>
#include <span>

namespace headroom {
namespace {

bool overlap(const Detection& a, const Detection& b, double maxIou)
{
    return a.label == b.label && intersectionOverUnion(a.box, b.box) > maxIou;
}

/// The first of `ranked` is the survivor.
Box votedBox(std::span<const Detection> ranked, double maxIou)
{
    Box sum;
    double total = 0;
    for (const Detection& voter : ranked) {
        if (!overlap(ranked.front(), voter, maxIou))
            continue;
        const double weight = voter.score * voter.score;
        sum = {sum.x + weight * voter.box.x, sum.y + weight * voter.box.y,
               sum.width + weight * voter.box.width, sum.height + weight * voter.box.height};
        total += weight;
    }
    return total > 0 ? Box{sum.x / total, sum.y / total, sum.width / total, sum.height / total}
                     : ranked.front().box;
}

} // namespace

std::vector<Detection> suppressOverlaps(std::vector<Detection> candidates, SuppressionLimits limits)
{
    std::ranges::stable_sort(candidates, std::greater(), &Detection::score);
    std::vector<Detection> survivors;
    std::vector<Detection> voted;
    for (std::span<const Detection> left = candidates; !left.empty(); left = left.subspan(1)) {
        const Detection& candidate = left.front();
        if (candidate.score < limits.leastScore || survivors.size() == limits.maxCount)
            break;
        if (std::ranges::any_of(survivors, [&](const Detection& better) {
                return overlap(better, candidate, limits.maxIou);
            }))
            continue;
        survivors.push_back(candidate);
        voted.push_back({limits.voting ? votedBox(left, limits.maxIou) : candidate.box,
                         candidate.label, candidate.score});
    }
    return voted;
}

} // namespace headroom
