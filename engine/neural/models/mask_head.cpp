#include "engine/neural/models/mask_head.h"

#include "engine/geometry/rasterising.h"
#include "engine/neural/boxes/box_ops.h"
#include "engine/neural/layers/transformer.h"

namespace headroom {

MaskHead::MaskHead(const RoiHeadDesign& design, std::int64_t classes)
    : RoiHead("mask", design),
      m_upsampling(addChild<ConvTranspose>(*this, "upsampling", design.width, design.width, 2,
                                           std::sqrt(0.5 / static_cast<double>(design.width)))),
      m_weight(register_parameter("weight", torch::randn({classes, design.width}) * 0.01)),
      m_bias(register_parameter("bias", torch::zeros({classes})))
{
}

void MaskHead::expectMasksOf(const std::set<int>& labels) const
{
    // No step changes the bias of a class that has no masks.
    constexpr float never = -30;
    auto biases = m_bias.accessor<float, 1>();
    for (int label = 0; label < biases.size(0); ++label) {
        if (biases[label] == 0 || biases[label] == never)
            biases[label] = labels.contains(label) ? 0 : never;
    }
}

std::pair<Tensor, double> MaskHead::targetOf(const TargetObject& object, const Box& window) const
{
    constexpr int samples = 2; // Along each side of a cell.
    constexpr Size grid{samples * side, samples * side};
    Tensor shares = torch::zeros({side, side});
    auto cells = shares.accessor<float, 2>();
    const Mask mask =
        object.shape.mask().transformed(Transform::fitting(window, Box::covering(grid)));
    rasterised(mask, grid).forEachStretch([&cells](auto column, auto top, auto end) {
        for (std::int64_t row = top; row < end; ++row)
            cells[row / samples][column / samples] += 1.F / (samples * samples);
    });
    return {shares, side * side};
}

Tensor MaskHead::predict(const Tensor& hidden, const Tensor& labels) const
{
    const Tensor cells = flattenSpatial(m_upsampling->forward(hidden).relu_());
    return torch::matmul(cells, m_weight.index_select(0, labels).unsqueeze(2))
               .view({-1, side, side}) +
           m_bias.index_select(0, labels).view({-1, 1, 1});
}

Tensor MaskHead::lossOf(const Tensor& logits, const Tensor& targets) const
{
    return torch::binary_cross_entropy_with_logits(logits, targets, {}, {}, at::Reduction::None)
        .sum({1, 2});
}

NamedTensors MaskHead::decode(const Tensor& logits, const Tensor& windows) const
{
    return {{"masks", logits.sigmoid()}, {"mask_boxes", windows}};
}

Shape MaskHead::completed(const Detection& detection, const NamedTensors& outputs,
                          std::int64_t row) const
{
    const Tensor shares = outputs.at("masks")[row].contiguous();
    const auto windows = outputs.at("mask_boxes").accessor<float, 2>();

    return {detection.shape.box,
            {maskStretchedOver(boxOf(windows[row]),
                               {shares.const_data_ptr<float>(), shares.nbytes() / sizeof(float)},
                               {side, side})}};
}

} // namespace headroom
