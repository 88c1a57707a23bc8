#include "engine/neural/models/fcos/side_distances.h"

namespace headroom::fcos {
namespace {

constexpr double leastDistance = -0.5;
/// Bin b stands for the distance `binUnit` (exp(`binGrowth` b) - 1) + `leastDistance`, which is 32
/// for the last.
constexpr double binUnit = 3;
constexpr double binGrowth = 0.165;

Tensor binNumbersFor(const Tensor& sides)
{
    return torch::arange(binsPerSide, sides.options());
}

} // namespace

Tensor initialSideLogits()
{
    return (torch::arange(binsPerSide) * -0.2).repeat(4);
}

Tensor distancesOf(const Tensor& sides)
{
    if (sides.size(-1) == 4)
        return sides.clamp_max(6).exp() * 2 + leastDistance;
    const Tensor bin =
        (sides.unflatten(2, {4, binsPerSide}).softmax(3) * binNumbersFor(sides)).sum(3);
    return (bin * binGrowth).exp() * binUnit + (leastDistance - binUnit);
}

Tensor distributionFocalLoss(const Tensor& sides, const Tensor& distances)
{
    const Tensor bin =
        ((distances - leastDistance).clamp_min_(0).div_(binUnit).log1p_() / binGrowth)
            .clamp_max_(binsPerSide - 1);
    const Tensor wanted = (bin.unsqueeze(3) - binNumbersFor(sides)).abs_().neg_().add_(1).relu_();
    return (sides.unflatten(2, {4, binsPerSide}).log_softmax(3) * wanted).sum({2, 3}) / -4;
}

} // namespace headroom::fcos
