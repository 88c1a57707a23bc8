#include "engine/neural/models/dfine/edge_distribution.h"

#include "engine/neural/boxes/box_ops.h"
#include "engine/neural/layers/transfer.h"

#include <cmath>

namespace headroom::dfine {
namespace {

/// How far outwards each bin moves an edge, in sides of the reference box. The bins lie close near
/// zero, for fine corrections, and far apart at the ends. -> [bins]
Tensor binShifts(torch::Device device)
{
    constexpr std::int64_t middle = edgeBins / 2;
    std::vector<double> shifts;
    for (std::int64_t bin = -middle; bin <= middle; ++bin) {
        const double reach = static_cast<double>(std::abs(bin)) / (middle - 1);
        shifts.push_back(std::copysign(reach > 1 ? 1 : (std::pow(3, reach) - 1) / 4, bin));
    }
    return upload(torch::tensor(shifts, torch::kFloat), device);
}

/// How far, and which way, a shift of 1 moves each edge. [..., 4] -> [..., 4]
Tensor outwards(const Tensor& references)
{
    const Tensor sizes = references.slice(-1, 2);
    return torch::cat({-sizes, sizes}, -1);
}

} // namespace

Tensor expectedBoxes(const Tensor& edges, const Tensor& references)
{
    const Tensor shifts = (edges.softmax(-1) * binShifts(edges.device())).sum(-1);
    return toCentres(fromCentres(references) + shifts * outwards(references));
}

Tensor edgeTargets(const Tensor& boxes, const Tensor& references)
{
    const Tensor bins = binShifts(boxes.device());
    const Tensor shifts = ((fromCentres(boxes) - fromCentres(references)) / outwards(references))
                              .nan_to_num()
                              .clamp(-1, 1)
                              .unsqueeze(-1);
    const Tensor below = ((bins <= shifts).sum(-1, true) - 1).clamp_max(edgeBins - 2);
    const Tensor upperShare = (shifts - bins.take(below)) / bins.diff().take(below);
    return torch::zeros_like(shifts * bins)
        .scatter_(-1, below, 1 - upperShare)
        .scatter_(-1, below + 1, upperShare);
}

} // namespace headroom::dfine
