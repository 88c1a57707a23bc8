#include "engine/neural/boxes/candidates.h"

#include "engine/neural/boxes/box_ops.h"
#include "engine/neural/layers/export_scope.h"
#include "engine/neural/layers/in_parallel.h"

#include <numbers>

namespace headroom {
namespace {

std::vector<Detection> selectFrom(const at::TensorAccessor<float, 2>& table,
                                  const PostprocessOptions& postprocessOptions, ScoreCutoff cutoff)
{
    const bool isRotated = table.size(1) > 6;
    std::vector<Detection> best;
    for (std::int64_t rank = 0; rank < table.size(0); ++rank) {
        const auto row = table[rank];
        Detection one{boxOf(row), static_cast<int>(row[5]), row[4]};
        if (isRotated)
            one.shape = {one.shape.box,
                         {.rotated = RotatedBox{
                              {row[6], row[7]}, row[8], row[9], row[10] * 180 / std::numbers::pi}}};
        if (one.shape.box.width > 0 && one.shape.box.height > 0 && !std::isnan(one.score))
            best.push_back(one);
    }
    if (postprocessOptions.maxIou) {
        const NmsOptions limits{*postprocessOptions.maxIou, cutoff.least,
                                static_cast<std::size_t>(postprocessOptions.most), cutoff.uncapped};
        return isRotated ? rotatedNms(best, limits) : nmsWithBoxVoting(std::move(best), limits);
    }
    std::erase_if(best, [cutoff](const Detection& one) { return one.score < cutoff.least; });
    return best;
}

/// Each image's `count` best pairs of a box and a class, best first. A row holds the box's corners,
/// the score, the class and any rotated box. -> [N, count or fewer, 6 or 11]
Tensor bestCandidates(const Candidates& batch, std::int64_t count)
{
    const auto& [scores, boxes, rotated] = batch;
    const std::int64_t classes = scores.size(2);
    const Tensor all = scores.flatten(1);
    const Tensor top =
        std::get<1>(all.topk(std::min(count, all.size(1)), 1, /*largest=*/true, /*sorted=*/false));
    // Equal scores stay in the order of their boxes, as they do in ONNX.
    const Tensor chosen = std::get<0>(top.sort(1));
    const auto [best, order] = all.gather(1, chosen).sort(/*stable=*/true, 1, /*descending=*/true);

    const Tensor pairs = chosen.gather(1, order).unsqueeze(2);
    const Tensor rows = pairs.div(classes, "floor");
    std::vector columns{boxes.gather(1, rows.expand({-1, -1, 4})), best.unsqueeze(2),
                        (pairs % classes).to(torch::kFloat)};
    if (rotated.defined())
        columns.push_back(rotated.gather(1, rows.expand({-1, -1, 5})));
    return torch::cat(columns, 2);
}

/// `bestCandidates` for each image, on the host.
std::vector<Tensor> tablesOf(const std::vector<Candidates>& batches, std::int64_t count,
                             double uncapped)
{
    std::vector<Tensor> tables;
    for (const Candidates& batch : batches)
        std::ranges::move(bestCandidates(batch, count).unbind(), std::back_inserter(tables));
    std::vector<std::int64_t> rows(tables.size());
    std::ranges::transform(tables, rows.begin(), [](const Tensor& table) { return table.size(0); });
    tables = torch::cat(tables).cpu().split_with_sizes(rows);

    for (auto table = tables.begin(); const auto& [scores, boxes, rotated] : batches) {
        for (std::int64_t image = 0; image < scores.size(0); ++image, ++table) {
            if (scores.size(1) * scores.size(2) <= count ||
                !(table->accessor<float, 2>()[count - 1][4] >= uncapped))
                continue;
            const Candidates own{scores.narrow(0, image, 1), boxes.narrow(0, image, 1),
                                 rotated.defined() ? rotated.narrow(0, image, 1) : rotated};
            const auto all = (own.scores >= uncapped).sum().item<std::int64_t>();
            *table = bestCandidates(own, std::max(all, count))[0].cpu();
        }
    }
    return tables;
}

} // namespace

std::vector<std::vector<Detection>> selectDetections(const std::vector<Candidates>& batches,
                                                     const PostprocessOptions& postprocessOptions,
                                                     ScoreCutoff cutoff)
{
    const std::vector<Tensor> tables =
        tablesOf(batches, postprocessOptions.candidates, cutoff.uncapped);
    std::vector<std::vector<Detection>> found(tables.size());
    inParallel(std::ssize(tables), [&](std::int64_t image) {
        const auto index = static_cast<std::size_t>(image);
        found[index] = selectFrom(tables[index].accessor<float, 2>(), postprocessOptions, cutoff);
    });
    return found;
}

Tensor batchedNms(const Tensor& boxes, const Tensor& groups, std::int64_t groupCount, double maxIou,
                  std::int64_t most)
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
                nms(ranked, {maxIou, 0, static_cast<std::size_t>(most)});
            return torch::tensor(std::vector<std::int64_t>(places.begin(), places.end()),
                                 torch::kLong)
                .to(boxes.device());
        });
}

} // namespace headroom
