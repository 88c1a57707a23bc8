#pragma once

#include "engine/neural/torch.h"

namespace headroom {

/// RoIAlign (He et al., 2017) over some images' feature pyramids, with pixel centres at halves and
/// 2x2 samples per bin. Heads for boxes, masks and keypoints differ only in the `side` they ask
/// for.
class RoiAlign {
public:
    /// `maps` are [N, C, H, W], finest first, each with twice the stride of the one before.
    RoiAlign(std::span<const Tensor> maps, std::int64_t finestStride);

    /// Takes each box from the level that suits its size (Lin et al., 2017). Only the maps get a
    /// gradient. `images`, [R], says which image each box is of; with one image, as in an export,
    /// it may be left out. [R, 4], in pixels -> [R, C, side, side]
    Tensor operator()(const Tensor& boxes, std::int64_t side, const Tensor& images = {}) const;

    torch::Device device() const { return m_cells.device(); }

private:
    Tensor levelsOf(const Tensor& boxes) const;
    Tensor pool(const Tensor& boxes, const Tensor& levels, const Tensor& images,
                std::int64_t side) const;

    std::vector<Tensor> m_maps;
    std::int64_t m_finestStride;
    Tensor m_cells;  ///< [cells of all levels and images, C]
    Tensor m_layout; ///< [levels, 4]: stride, width, height, and the first of its cells.
};

} // namespace headroom
