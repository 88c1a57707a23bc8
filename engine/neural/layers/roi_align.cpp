#include "engine/neural/layers/roi_align.h"

#include "engine/neural/layers/export_scope.h"
#include "engine/neural/layers/transfer.h"
#include "engine/neural/layers/transformer.h"

#include <cmath>

namespace headroom {
namespace {

constexpr std::int64_t samplesPerSide = 2;
constexpr std::int64_t tapsPerSide = 2 * samplesPerSide;

/// The cells that the bins read along one axis, and how much of each. Both are [R, side, taps].
struct Taps {
    Tensor cells;
    Tensor weights;
};

/// `from` and `to` are in cells. All are [R, 1].
Taps tapsAlong(const Tensor& from, const Tensor& to, const Tensor& extent, std::int64_t side)
{
    const std::int64_t count = side * samplesPerSide;
    const Tensor exact =
        from - 0.5 + (to - from) * (torch::arange(count, from.options()) + 0.5) / count;
    const Tensor share = ((exact >= -1) & (exact <= extent)) / static_cast<double>(samplesPerSide);
    const Tensor place = exact.nan_to_num().clamp_min(0).minimum(extent - 1);
    const Tensor low = place.floor();
    const auto paired = [&](const Tensor& first, const Tensor& second) {
        return torch::stack({first, second}, 2).view({from.size(0), side, tapsPerSide});
    };
    return {paired(low, (low + 1).minimum(extent - 1)).to(torch::kLong),
            paired((low + 1 - place) * share, (place - low) * share)};
}

} // namespace

RoiAlign::RoiAlign(std::span<const Tensor> maps, std::int64_t finestStride)
    : m_maps(maps.begin(), maps.end()), m_finestStride(finestStride)
{
    std::vector<Tensor> cells;
    std::vector<std::int64_t> layout;
    std::int64_t first = 0;
    for (const Tensor& map : maps) {
        layout.insert(layout.end(),
                      {finestStride << cells.size(), map.size(3), map.size(2), first});
        first += cells.emplace_back(flattenSpatial(map).flatten(0, 1)).size(0);
    }
    m_cells = torch::cat(cells).to(torch::kFloat);
    m_layout = upload(torch::tensor(layout, torch::kLong).view({-1, 4}), m_cells.device());
}

Tensor RoiAlign::levelsOf(const Tensor& boxes) const
{
    // A box of ImageNet's 224 pixels belongs at stride 16.
    const Tensor side = (boxes.slice(1, 2) - boxes.slice(1, 0, 2)).prod(1).sqrt();
    const Tensor level = (side * (16.0 / 224) / m_finestStride + 1e-6).log2().floor();
    return level.nan_to_num().clamp(0, m_layout.size(0) - 1).to(torch::kLong);
}

Tensor RoiAlign::operator()(const Tensor& boxes, std::int64_t side, const Tensor& images) const
{
    const Tensor levels = levelsOf(boxes);
    return asOneOperator("headroom::roi_align",
                         {m_maps, boxes, levels, m_finestStride, side, samplesPerSide},
                         [&] { return pool(boxes, levels, images, side); });
}

Tensor RoiAlign::pool(const Tensor& boxes, const Tensor& levels, const Tensor& images,
                      std::int64_t side) const
{
    const std::vector<Tensor> layout = m_layout.index_select(0, levels).split(1, 1);
    const std::vector<Tensor> edges = (boxes.detach() / layout[0]).split(1, 1);
    const Taps x = tapsAlong(edges[0], edges[2], layout[1], side);
    const Taps y = tapsAlong(edges[1], edges[3], layout[2], side);

    // Each bin is a weighted sum of rows of one table, for which LibTorch has a kernel.
    const auto down = [](const Tensor& taps) { return taps.unsqueeze(2).unsqueeze(4); };
    const auto across = [](const Tensor& taps) { return taps.unsqueeze(1).unsqueeze(3); };
    const Tensor mapStarts =
        images.defined() ? layout[3] + images.unsqueeze(1) * layout[1] * layout[2] : layout[3];
    const Tensor rowStarts = y.cells * layout[1].unsqueeze(2) + mapStarts.unsqueeze(2);
    const Tensor cells = (down(rowStarts) + across(x.cells)).flatten();
    const Tensor bins = std::get<0>(torch::embedding_bag(
        m_cells, cells, torch::arange(0, cells.size(0), tapsPerSide * tapsPerSide, cells.options()),
        /*scale_grad_by_freq=*/false, /*mode=*/0, /*sparse=*/false,
        (down(y.weights) * across(x.weights)).flatten()));
    return bins.view({boxes.size(0), side, side, m_cells.size(1)}).permute({0, 3, 1, 2});
}

} // namespace headroom
