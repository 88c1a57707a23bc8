#include "engine/postprocessing/nms.h"

#include "engine/postprocessing/overlap_index.h"

#include <algorithm>
#include <functional>

namespace headroom {
namespace {

/// Calls `visit` with each survivor's place, and the places of itself and all the weaker ones that
/// `overlapsFrom` gives for it.
void forEachSurvivor(std::span<const Detection> ranked, NmsOptions limits, const auto& overlapsFrom,
                     const auto& visit)
{
    std::vector<bool> suppressed(ranked.size());
    std::size_t survivors = 0;
    for (std::size_t place = 0; place < ranked.size(); ++place) {
        if (const double score = ranked[place].score;
            score < limits.leastScore || (survivors >= limits.maxCount && score < limits.uncapped))
            break;
        if (suppressed[place])
            continue;
        const std::span<std::size_t> overlaps = overlapsFrom(place);
        for (const std::size_t weaker : overlaps)
            suppressed[weaker] = true;
        ++survivors;
        visit(place, overlaps);
    }
}

/// By the IoU of upright boxes.
void forEachSurvivor(std::span<const Detection> ranked, NmsOptions limits, const auto& visit)
{
    OverlapIndex index(ranked, limits.maxIou);
    forEachSurvivor(ranked, limits, std::bind_front(&OverlapIndex::overlapsFrom, &index), visit);
}

std::optional<Box> votedBox(std::span<const Detection> ranked, std::span<std::size_t> voters)
{
    // The order of a sum decides how it rounds.
    std::ranges::sort(voters);
    Box sum;
    double total = 0;
    for (const std::size_t place : voters) {
        const Detection& voter = ranked[place];
        const double weight = voter.score * voter.score;
        sum = {sum.x + weight * voter.shape.box.x, sum.y + weight * voter.shape.box.y,
               sum.width + weight * voter.shape.box.width,
               sum.height + weight * voter.shape.box.height};
        total += weight;
    }
    if (total > 0)
        return Box{sum.x / total, sum.y / total, sum.width / total, sum.height / total};
    return std::nullopt;
}

} // namespace

void limitLowScores(std::vector<Detection>& ranked, std::size_t most, double uncapped)
{
    while (ranked.size() > most && ranked.back().score < uncapped)
        ranked.pop_back();
    ranked.shrink_to_fit();
}

std::vector<std::size_t> nms(const std::vector<Detection>& ranked, NmsOptions limits)
{
    std::vector<std::size_t> survivors;
    forEachSurvivor(ranked, limits, [&](std::size_t place, std::span<std::size_t> /*overlaps*/) {
        survivors.push_back(place);
    });
    return survivors;
}

std::vector<Detection> rotatedNms(const std::vector<Detection>& ranked, NmsOptions limits)
{
    OverlapIndex touching(ranked, 0);
    const auto overlapsFrom = [&](std::size_t place) {
        const RotatedBox own = ranked[place].shape.rectangle();
        const std::span<std::size_t> near = touching.overlapsFrom(place);
        const auto apart = std::ranges::remove_if(near, [&](std::size_t other) {
            return !(intersectionOverUnion(own, ranked[other].shape.rectangle()) > limits.maxIou);
        });
        return near.first(near.size() - apart.size());
    };
    std::vector<Detection> survivors;
    forEachSurvivor(ranked, limits, overlapsFrom,
                    [&](std::size_t place, std::span<std::size_t> /*overlaps*/) {
                        survivors.push_back(ranked[place]);
                    });
    return survivors;
}

std::vector<Detection> nmsWithBoxVoting(std::vector<Detection> candidates, NmsOptions limits)
{
    if (!std::ranges::is_sorted(candidates, std::greater(), &Detection::score))
        std::ranges::stable_sort(candidates, std::greater(), &Detection::score);
    std::vector<Detection> voted;
    forEachSurvivor(candidates, limits, [&](std::size_t place, std::span<std::size_t> voters) {
        Box& box = voted.emplace_back(candidates[place]).shape.box;
        box = votedBox(candidates, voters).value_or(box);
    });
    return voted;
}

} // namespace headroom
