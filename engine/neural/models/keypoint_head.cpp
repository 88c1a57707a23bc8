#include "engine/neural/models/keypoint_head.h"

#include "engine/neural/boxes/box_ops.h"

namespace headroom {
namespace {

/// The side of the square around a heat map's peak over which a point's place is averaged.
constexpr std::int64_t peakSide = 9;

} // namespace

KeypointHead::KeypointHead(const RoiHeadDesign& design, KeypointChannels channels)
    : RoiHead("keypoint", design),
      m_channels(std::move(channels)),
      m_predictor(addChild<ConvTranspose>(*this, "predictor", design.width,
                                          std::ssize(m_channels.names), 4,
                                          std::sqrt(0.125 / static_cast<double>(design.width)))),
      m_doubling(
          register_buffer("doubling", torch::upsample_linear1d(torch::eye(side / 2).unsqueeze(0),
                                                               {side}, /*align_corners=*/false)[0]))
{
}

std::pair<Tensor, double> KeypointHead::targetOf(const TargetObject& object,
                                                 const Box& window) const
{
    const Transform toCells = Transform::fitting(window, Box::covering({side, side}));
    const std::vector<int>& channels =
        m_channels.byClass.at(static_cast<std::size_t>(object.label));
    const std::vector<Keypoint>& points = object.shape.keypoints();
    std::vector<std::int64_t> cells(m_channels.names.size(), -1);
    double count = 0;
    for (std::size_t index = 0; index < std::min(points.size(), channels.size()); ++index) {
        if (points[index].visibility == 0 || !window.contains(points[index].position))
            continue;
        const auto cellAt = [](double place) {
            return std::clamp(static_cast<int>(place), 0, side - 1);
        };
        const auto [x, y] = toCells(points[index].position);
        cells[static_cast<std::size_t>(channels[index])] = cellAt(y) * side + cellAt(x);
        ++count;
    }
    return {torch::tensor(cells, torch::kLong), count};
}

Tensor KeypointHead::predict(const Tensor& hidden, const Tensor& /*labels*/) const
{
    return torch::matmul(m_doubling.t(), torch::matmul(m_predictor->forward(hidden), m_doubling));
}

Tensor KeypointHead::lossOf(const Tensor& logits, const Tensor& targets) const
{
    const Tensor surprise =
        -logits.flatten(2).log_softmax(2).gather(2, targets.clamp_min(0).unsqueeze(2));
    return (surprise.squeeze(2) * (targets >= 0)).sum(1);
}

NamedTensors KeypointHead::decode(const Tensor& logits, const Tensor& windows) const
{
    const Tensor flat = logits.flatten(2);
    const Tensor isPeak = (flat == flat.amax(2, true)).to(torch::kFloat).view(logits.sizes());
    const Tensor near =
        flat.softmax(2).view(logits.sizes()) * torch::max_pool2d(isPeak, peakSide, 1, peakSide / 2);
    const Tensor centres = (torch::arange(side, logits.options()) + 0.5) / side;
    const Tensor alongX = near.sum(2);
    const Tensor score = alongX.sum(2, true);
    const Tensor shares =
        torch::stack({(alongX * centres).sum(2), (near.sum(3) * centres).sum(2)}, 2) / score;
    const Tensor places =
        windows.slice(1, 0, 2).unsqueeze(1) + shares * sizesOf(windows).unsqueeze(1);
    return {{"keypoints", torch::cat({places, score}, 2)}};
}

Shape KeypointHead::completed(const Detection& detection, const NamedTensors& outputs,
                              std::int64_t row) const
{
    const auto table = outputs.at("keypoints").accessor<float, 3>();
    std::vector<Keypoint> keypoints;
    for (const int channel : m_channels.byClass.at(static_cast<std::size_t>(detection.label))) {
        const auto point = table[row][channel];
        keypoints.push_back({{point[0], point[1]}, 2, point[2]});
    }
    return {detection.shape.box, {.keypoints = std::move(keypoints)}};
}

} // namespace headroom
