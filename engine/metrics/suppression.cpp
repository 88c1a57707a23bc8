#include "engine/metrics/suppression.h"

#include <algorithm>
#include <functional>

namespace headroom {

std::vector<Detection> suppressOverlaps(std::vector<Detection> candidates, double maxIou,
                                        std::size_t limit)
{
    std::ranges::stable_sort(candidates, std::greater(), &Detection::score);
    std::vector<Detection> kept;
    for (const Detection& candidate : candidates) {
        if (kept.size() == limit)
            break;
        const auto suppresses = [&](const Detection& better) {
            return better.label == candidate.label &&
                   intersectionOverUnion(better.box, candidate.box) > maxIou;
        };
        if (std::ranges::none_of(kept, suppresses))
            kept.push_back(candidate);
    }
    return kept;
}

} // namespace headroom
