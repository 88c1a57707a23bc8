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

std::vector<std::size_t> survivorsAmong(const std::vector<Detection>& ranked,
                                        SuppressionLimits limits)
{
    std::vector<std::size_t> survivors;
    for (std::size_t place = 0; place < ranked.size(); ++place) {
        if (ranked[place].score < limits.leastScore || survivors.size() == limits.maxCount)
            break;
        if (std::ranges::none_of(survivors, [&](std::size_t better) {
                return overlap(ranked[better], ranked[place], limits.maxIou);
            }))
            survivors.push_back(place);
    }
    return survivors;
}

std::vector<Detection> suppressOverlaps(std::vector<Detection> candidates, SuppressionLimits limits)
{
    std::ranges::stable_sort(candidates, std::greater(), &Detection::score);
    std::vector<Detection> voted;
    for (const std::size_t place : survivorsAmong(candidates, limits))
        voted.push_back({votedBox(std::span(candidates).subspan(place), limits.maxIou),
                         candidates[place].label, candidates[place].score});
    return voted;
}

} // namespace headroom
