#include "engine/neural/boxes/candidates.h"

#include "engine/neural/layers/export_scope.h"

namespace headroom {
namespace {

Box boxOf(const at::TensorAccessor<float, 1>& corners)
{
    return {corners[0], corners[1], corners[2] - corners[0], corners[3] - corners[1]};
}

} // namespace

std::vector<Detection> bestCandidates(const Tensor& scores, const Tensor& boxes, std::int64_t count)
{
    const std::int64_t classes = scores.size(1);
    const Tensor all = scores.flatten();
    // Equal scores stay in the order of their boxes, as they do in ONNX.
    const Tensor chosen = std::get<0>(std::get<1>(all.topk(std::min(count, all.numel()))).sort());
    const auto [bestScores, order] =
        all.index_select(0, chosen).sort(/*stable=*/true, 0, /*descending=*/true);

    const Tensor hostScores = bestScores.cpu();
    const Tensor hostIndices = chosen.index_select(0, order).cpu();
    const Tensor hostBoxes = boxes.cpu();
    const auto scoreAt = hostScores.accessor<float, 1>();
    const auto indexAt = hostIndices.accessor<std::int64_t, 1>();
    const auto cornersOf = hostBoxes.accessor<float, 2>();

    std::vector<Detection> candidates;
    for (std::int64_t rank = 0; rank < scoreAt.size(0); ++rank) {
        const Box box = boxOf(cornersOf[indexAt[rank] / classes]);
        if (box.width > 0 && box.height > 0 && !std::isnan(scoreAt[rank]))
            candidates.push_back({box, static_cast<int>(indexAt[rank] % classes), scoreAt[rank]});
    }
    return candidates;
}

std::vector<Detection> selectDetections(const Tensor& scores, const Tensor& boxes,
                                        const Selection& selection, double threshold)
{
    std::vector<Detection> best = bestCandidates(scores, boxes, selection.candidates);
    if (selection.maxIou)
        return suppressOverlaps(std::move(best), {*selection.maxIou, threshold,
                                                  static_cast<std::size_t>(selection.most)});
    std::erase_if(best, [threshold](const Detection& one) { return one.score < threshold; });
    return best;
}

Tensor distinctBoxes(const Tensor& boxes, const Tensor& groups, std::int64_t groupCount,
                     double maxIou, std::int64_t most)
{
    return asOneOperator(
        "headroom::distinct_boxes", {boxes, groups, groupCount, maxIou, most}, [&] {
            const Tensor hostBoxes = boxes.cpu();
            const Tensor hostGroups = groups.cpu();
            const auto cornersOf = hostBoxes.accessor<float, 2>();
            const auto groupOf = hostGroups.accessor<std::int64_t, 1>();
            std::vector<Detection> ranked(static_cast<std::size_t>(boxes.size(0)));
            for (std::int64_t rank = 0; Detection& one : ranked) {
                one = {boxOf(cornersOf[rank]), static_cast<int>(groupOf[rank])};
                ++rank;
            }
            const std::vector<std::size_t> places =
                survivorsAmong(ranked, {maxIou, 0, static_cast<std::size_t>(most)});
            return torch::tensor(std::vector<std::int64_t>(places.begin(), places.end()),
                                 torch::kLong)
                .to(boxes.device());
        });
}

} // namespace headroom
