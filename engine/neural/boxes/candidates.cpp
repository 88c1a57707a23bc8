#include "engine/neural/boxes/candidates.h"

#include "engine/metrics/suppression.h"

namespace headroom {

std::vector<Detection> bestCandidates(const Tensor& scores, const Tensor& boxes, std::int64_t count)
{
    const std::int64_t classes = scores.size(1);
    const auto [bestScores, bestIndices] = scores.flatten().topk(std::min(count, scores.numel()));

    const Tensor hostScores = bestScores.cpu();
    const Tensor hostIndices = bestIndices.cpu();
    const Tensor hostBoxes = boxes.cpu();
    const auto scoreAt = hostScores.accessor<float, 1>();
    const auto indexAt = hostIndices.accessor<std::int64_t, 1>();
    const auto cornersOf = hostBoxes.accessor<float, 2>();

    std::vector<Detection> candidates;
    for (std::int64_t rank = 0; rank < scoreAt.size(0); ++rank) {
        const auto corners = cornersOf[indexAt[rank] / classes];
        const Box box{corners[0], corners[1], corners[2] - corners[0], corners[3] - corners[1]};
        if (box.width > 0 && box.height > 0 && !std::isnan(scoreAt[rank]))
            candidates.push_back({box, static_cast<int>(indexAt[rank] % classes), scoreAt[rank]});
    }
    return candidates;
}

std::vector<Detection> distinctDetections(const Tensor& scores, const Tensor& boxes, double maxIou,
                                          double threshold)
{
    constexpr std::int64_t maxCandidates = 6000;
    constexpr std::size_t maxDetections = 1000;
    return suppressOverlaps(bestCandidates(scores, boxes, maxCandidates),
                            {maxIou, threshold, maxDetections});
}

} // namespace headroom
